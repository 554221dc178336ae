/* Calling R from Rust. An error, an interrupt or any other jump out of the R code is held while the
 * Rust frames return, and R code then lets it go on. Handlers outside see conditions as they always do. */

#include "anygpu.h"

#include <setjmp.h>

static SEXP evaluate(void *call) { return Rf_eval(call, R_BaseEnv); }

static void hold(void *place, Rboolean is_jump) {
    if (is_jump) longjmp(*(jmp_buf *)place, 1);
}

SEXP anygpu_resume(SEXP arguments) {
    R_ContinueUnwind(VECTOR_ELT(CADR(arguments), 0));
    return R_NilValue;
}

/* f(argument), or else a list that holds the jump. */
SEXP anygpu_call_back(SEXP f, SEXP argument, int *has_jumped) {
    SEXP held = PROTECT(Rf_allocVector(VECSXP, 1));
    SEXP jump = SET_VECTOR_ELT(held, 0, R_MakeUnwindCont());
    SEXP call = PROTECT(Rf_lang2(f, argument));
    jmp_buf place;
    if (setjmp(place)) {
        *has_jumped = 1;
        UNPROTECT(2);
        return held;
    }
    SEXP result = R_UnwindProtect(evaluate, call, hold, &place, jump);
    UNPROTECT(2);
    return result;
}
