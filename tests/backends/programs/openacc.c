/* An OpenACC region, whose queues make its call longer than the registers hold. */
#include <stdio.h>

int main(void)
{
    int squares[10];
#pragma acc parallel loop copyout(squares) num_gangs(2) async(9) wait(1, 2, 3, 4, 5, 6, 7, 8)
    for (int i = 0; i < 10; i++)
        squares[i] = i * i;
#pragma acc wait
    printf("%d\n", squares[9]);
}
