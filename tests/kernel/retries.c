/* Preloaded into perftest, which always asks for 7 retries. An adapter gives up after them, but
 * Soft-RoCE takes 7 as endless. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <infiniband/verbs.h>

int ibv_modify_qp(struct ibv_qp *pair, struct ibv_qp_attr *attr, int mask)
{
	__typeof__(ibv_modify_qp) *modify = dlsym(RTLD_NEXT, "ibv_modify_qp");

	if (mask & IBV_QP_RETRY_CNT && attr->retry_cnt == 7)
		attr->retry_cnt = 6;
	return modify(pair, attr, mask);
}
