/*
 * Fails each test that leaks GPU memory or has a finding. The last one does.
 *   c++ -g buffers_test.cpp $(pkg-config --cflags spacesan) -lgtest_main -lgtest
 *   spacesan run ./a.out
 */
#include <gtest/gtest.h>
#include <spacesan.h>

class Buffers : public testing::Test
{
    long findings = 0, checkpoint = 0;

    void SetUp() override
    {
        if (!spacesan_is_active())
            GTEST_SKIP() << "spacesan is not preloaded";
        spacesan_region_begin(testing::UnitTest::GetInstance()->current_test_info()->name());
        findings = spacesan_count(nullptr);
        checkpoint = spacesan_checkpoint();
    }

    void TearDown() override
    {
        spacesan_leaks_since(checkpoint);
        spacesan_region_end();
        EXPECT_EQ(spacesan_count(nullptr), findings) << "see spacesan's report";
    }
};

TEST_F(Buffers, FreesItsBuffer)
{
    EXPECT_TRUE(spacesan_deallocate(spacesan_allocate(SPACESAN_DEVICE, "scratch", 1000)));
}

TEST_F(Buffers, SecondFreeIsNoticed)
{
    void *buffer = spacesan_allocate(SPACESAN_DEVICE, "scratch", 1000);
    spacesan_deallocate(buffer);
    spacesan_expect_begin("double-free");
    spacesan_deallocate(buffer);
    EXPECT_EQ(spacesan_expect_end("double-free"), 1);
}

TEST_F(Buffers, ForgetsItsBuffer)
{
    EXPECT_TRUE(spacesan_allocate(SPACESAN_DEVICE, "forgotten", 1000));
}
