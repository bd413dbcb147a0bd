/* cflags: ./library */
int tree_main(void);

int main(void)
{
	return tree_main();
}
