// Stands for the kernel's configuration, its per-processor variables and its tracing.
#define __KERNEL__
#define CONFIG_64BIT 1
#define CONFIG_SMP 1
#define CONFIG_X86_64 1
#define CONFIG_NR_CPUS 4
#define CONFIG_X86_L1_CACHE_SHIFT 6

// The guards of the headers that would bring in the rest of the kernel.
#define __LINUX_SMP_H
#define _LINUX_BUG_H
#define _ASM_X86_BUG_H
#define __LINUX_CPUMASK_H
#define __LINUX_PERCPU_H
#define LINUX_HARDIRQ_H
#define __LINUX_MUTEX_H
#define _LINUX_PREFETCH_H
#define _LINUX_JUMP_LABEL_H
#define _ASM_X86_CPUFEATURE_H
#define _ASM_X86_PARAVIRT_H

#include <linux/kconfig.h>
#include <linux/compiler_types.h>
#include <linux/atomic.h>

static _Thread_local int processor;

#define smp_processor_id() processor
// The one such variable is `qnodes`. It serves only for its offsets.
#define DEFINE_PER_CPU_ALIGNED(type, name) __typeof__(type) name, per_cpu_copies[CONFIG_NR_CPUS][MAX_NODES]
#define per_cpu_ptr(pointer, cpu) ((__typeof__(pointer))((char *)per_cpu_copies[cpu] + ((char *)(pointer) - (char *)qnodes)))
#define this_cpu_ptr(pointer) per_cpu_ptr(pointer, processor)
#define __this_cpu_dec(variable) (--*this_cpu_ptr(&(variable)))

#define cpu_relax() asm volatile("rep; nop" ::: "memory")
#define prefetchw(address) __builtin_prefetch(address, 1)
#define __lockfunc
#define EXPORT_SYMBOL(name)
