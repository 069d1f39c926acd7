/* Makes the HIP runtime claim a release that does not exist yet. */
int hipRuntimeGetVersion(int *version)
{
    *version = 90100000;
    return 0;
}
