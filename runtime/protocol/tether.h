/* What stap --remote and staprun --tether say to each other, over the streams of ssh. */
#ifndef TL_PROTOCOL_TETHER_H
#define TL_PROTOCOL_TETHER_H

#include <stdint.h>

#define TL_TETHER_MOST_BYTES 65536

/* stap sends single bytes, and at least one a second. */
#define TL_TETHER_STAY '.'
#define TL_TETHER_STOP 's'

/* staprun sends frames, as often. */
enum tl_tether_kind {
	TL_TETHER_PULSE = 0x746c0001, /* empty; text will not pass for any of these */
	TL_TETHER_OUTPUT,	      /* the next bytes of what the script prints */
	TL_TETHER_SAVED,	      /* the next bytes of what --save writes */
	TL_TETHER_END,		      /* one byte, the exit status */
};

/* Its bytes follow. */
struct tl_tether_frame {
	uint32_t kind;
	uint32_t length;
};

#endif
