int copied = 1, interposed = 2, private = 3, ignored = 4;
__thread long shared_mine = 5, ignored_mine = 6;
static __thread long own_mine = 7;

void library_set(long n)
{
	private = 30;
	shared_mine = n;
	own_mine = n + 1;
}

long library_get(void)
{
	return copied + interposed + private + shared_mine + own_mine;
}
