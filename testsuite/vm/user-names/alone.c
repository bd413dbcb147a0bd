#include <unistd.h>

__thread short mine = 2;

int main(void)
{
	mine++;
	return close(-1) == 0;
}
