/* cflags: -g -O2 */
/* Results of every width, with other bits above them in the register. */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>

enum sign {
	MINUS = -1
};

#define GIVE(type, name)                                    \
	__attribute__((noipa)) type give_##name(long whole) \
	{                                                   \
		union {                                     \
			long whole;                         \
			type part;                          \
		} both = { whole };                         \
		return both.part;                           \
	}
GIVE(signed char, s8)
GIVE(unsigned char, u8)
GIVE(short, s16)
GIVE(unsigned short, u16)
GIVE(int, s32)
GIVE(unsigned, u32)
GIVE(long, s64)
GIVE(bool, truth)
GIVE(enum sign, sign)
GIVE(void *, pointer)

__asm__(".globl undescribed; .type undescribed, @function\n"
	"undescribed: movl $-22, %eax; ret\n"
	".size undescribed, . - undescribed");
int undescribed(void);

int main(void)
{
	int zero = 0;

	give_s8(0x1ea);
	give_u8(-22);
	give_s16(0x1ffea);
	give_u16(-22);
	give_s32(-22);
	give_u32(-22);
	give_s64(0xffffffea);
	give_truth(0x100);
	give_sign(MINUS);
	give_pointer(0xffffffea);
	undescribed();
	return !setsockopt(socket(AF_INET, SOCK_STREAM, 0), IPPROTO_TCP, TCP_KEEPIDLE, &zero,
			   sizeof(zero));
}
