noinst_PROGRAMS += bench/tuning/jobs
bench_tuning_jobs_SOURCES = bench/tuning/jobs.c
bench_tuning_jobs_CFLAGS = $(SOURCE_CFLAGS)
bench_tuning_jobs_LDADD = libstarsolve.la

EXTRA_DIST += bench/tuning/schedulers.sh
