static __thread long plugin_mine = 8;

void plugin_set(long n)
{
	plugin_mine = n;
}

long plugin_get(void)
{
	return plugin_mine;
}
