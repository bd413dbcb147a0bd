/* When code leaves the kernel, the tokens that are pending are named before more takes its place.
 */
#ifndef STAPRUN_SESSION_VACANCY_H
#define STAPRUN_SESSION_VACANCY_H

#include "staprun/run/run.h"

/* Before the probes are armed. */
void vacancies_follow(const struct tl_script *script);
/* In every turn of the loop, since naming an address may also find that some has left. */
void vacancies_serve(struct run *run, bool has_news);

#endif
