/* Dates as text, by the conversions of strftime(3) in the C locale. */
#include "abi/primitives.h"
#include "core/error.h"
#include "core/number.h"
#include "core/put.h"

#define DAY 86400
#define FIRST_SECOND (-62135596800LL) /* of the year 1 */
#define LAST_SECOND 253402300799LL    /* of the year 9999 */

struct date {
	s64 seconds;
	s32 east; /* of UTC, in seconds */
	struct tl_str zone;
	s32 year, month, day, year_day, week_day; /* all but the year count from 0 */
	s32 hour, minute, second;
};

static s32 year_days(s32 year)
{
	return 365 + (year % 4 == 0 && (year % 100 || year % 400 == 0));
}

/* In years that start on 1 March, a leap day is the last day of its year and of its century. */
static void date_split(struct date *d)
{
	s64 since = d->seconds + d->east - FIRST_SECOND + 306LL * DAY;
	s32 days = (s32)(since / DAY), time = (s32)(since % DAY);
	s32 century = (4 * days + 3) / 146097, in_century = days - 146097 * century / 4;
	s32 year = (4 * in_century + 3) / 1461, day = in_century - 1461 * year / 4;
	s32 month = (5 * day + 2) / 153;

	d->year = 100 * century + year + (month >= 10);
	d->month = (month + 2) % 12;
	d->day = day - (153 * month + 2) / 5;
	d->year_day = day - 306 + (month < 10 ? year_days(d->year) : 0);
	d->week_day = (days + 3) % 7;
	d->hour = time / 3600;
	d->minute = time / 60 % 60;
	d->second = time % 60;
}

/* In ISO 8601 a week starts on Monday, and is in the year of its Thursday. */
static s32 date_week(const struct date *d, s32 *year)
{
	s32 thursday = d->year_day - (d->week_day + 6) % 7 + 3;

	*year = d->year;
	if (thursday < 0)
		thursday += year_days(--*year);
	else if (thursday >= year_days(*year))
		thursday -= year_days((*year)++);
	return thursday / 7 + 1;
}

/* The number that a conversion shows, or -1. */
static s32 date_number(const struct date *d, char letter)
{
	s32 year, from_monday = (d->week_day + 6) % 7;

	switch (letter) {
	case 'C':
		return d->year / 100;
	case 'd':
	case 'e':
		return d->day + 1;
	case 'G':
	case 'g':
		date_week(d, &year);
		return letter == 'G' ? year : year % 100;
	case 'H':
	case 'k':
		return d->hour;
	case 'I':
	case 'l':
		return (d->hour + 11) % 12 + 1;
	case 'j':
		return d->year_day + 1;
	case 'M':
		return d->minute;
	case 'm':
		return d->month + 1;
	case 'S':
		return d->second;
	case 'U':
		return (d->year_day + 7 - d->week_day) / 7;
	case 'u':
		return from_monday + 1;
	case 'V':
		return date_week(d, &year);
	case 'W':
		return (d->year_day + 7 - from_monday) / 7;
	case 'w':
		return d->week_day;
	case 'Y':
		return d->year;
	case 'y':
		return d->year % 100;
	default:
		return -1;
	}
}

static bool date_put_number(struct tl_text *t, const struct date *d, char letter)
{
	const s32 number = date_number(d, letter);

	if (number < 0)
		return false;
	if (letter == 'G' || letter == 'u' || letter == 'w' || letter == 'Y') {
		tl_put_decimal(t, number);
		return true;
	}
	if (letter == 'j')
		tl_put_char(t, (char)('0' + number / 100));
	if (number < 10 && (letter == 'e' || letter == 'k' || letter == 'l'))
		tl_put_bytes(t, (char[]){ ' ', (char)('0' + number) }, 2);
	else
		tl_put_bytes(t, &tl_digit_pairs[number % 100 * 2L], 2);
	return true;
}

static bool date_put_one(struct tl_text *t, const struct date *d, char letter)
{
	static const char *const days[] = { "Sunday",	"Monday", "Tuesday", "Wednesday",
					    "Thursday", "Friday", "Saturday" };
	static const char *const months[] = { "January",   "February", "March",	   "April",
					      "May",	   "June",     "July",	   "August",
					      "September", "October",  "November", "December" };
	s32 minutes = (d->east < 0 ? -d->east : d->east) / 60;

	if (letter == 'a' || letter == 'b' || letter == 'h') {
		tl_put_bytes(t, letter == 'a' ? days[d->week_day] : months[d->month], 3);
	} else if (letter == 'A' || letter == 'B') {
		tl_put_c_string(t, letter == 'A' ? days[d->week_day] : months[d->month]);
	} else if (letter == 'p') {
		tl_put_c_string(t, d->hour < 12 ? "AM" : "PM");
	} else if (letter == 's') {
		tl_put_decimal(t, d->seconds);
	} else if (letter == 'z') {
		tl_put_char(t, d->east < 0 ? '-' : '+');
		tl_put_number(t, minutes / 60 * 100 + minutes % 60,
			      (struct tl_field){ 4, -1, TL_FORMAT_ZERO, 'd' });
	} else if (letter == 'Z') {
		tl_put_string(t, d->zone);
	} else if (letter == '%') {
		tl_put_char(t, '%');
	} else {
		return date_put_number(t, d, letter);
	}
	return true;
}

/* What a conversion is short for, with a bare letter for each part. */
static const char *date_parts(char letter)
{
	switch (letter) {
	case 'c':
		return "a b e H:M:S Y";
	case 'D':
	case 'x':
		return "m/d/y";
	case 'F':
		return "Y-m-d";
	case 'n':
		return "\n";
	case 'R':
		return "H:M";
	case 'r':
		return "I:M:S p";
	case 'T':
	case 'X':
		return "H:M:S";
	case 't':
		return "\t";
	default:
		return NULL;
	}
}

static bool date_put(struct tl_text *t, const struct date *d, char letter)
{
	const char *parts = date_parts(letter);

	if (!parts)
		return date_put_one(t, d, letter);
	for (; *parts; parts++)
		if (*parts < 'A' || !date_put_one(t, d, *parts))
			tl_put_char(t, *parts);
	return true;
}

struct tl_str tl_date_text(struct tl_context *c, struct tl_str format, s64 seconds, s64 west,
			   struct tl_str zone)
{
	struct date d = { .seconds = seconds, .east = (s32)(-(west % (2LL * DAY))), .zone = zone };
	struct tl_text t TL_UNFILLED;

	if (seconds < FIRST_SECOND || seconds > LAST_SECOND) {
		tl_raise_number(c, "strftime: ", seconds,
				" is not a time in seconds between the years 1 and 9999");
		return TL_STR("");
	}
	date_split(&d);
	tl_text_begin(c, &t);
	for (u64 i = 0; i < format.length; i++) {
		if (format.bytes[i] != '%') {
			tl_put_char(&t, format.bytes[i]);
		} else if (++i == format.length || !date_put(&t, &d, format.bytes[i])) {
			tl_raise_number(c, "strftime: the % at position ", (s64)i - 1,
					" starts no conversion; write %% for a percent sign");
			return TL_STR("");
		}
	}
	return tl_text_finish(&t);
}
