int classify(int n) {
    int score = 0;
    switch (n) {
        case 0: score += 1;
        case 1: ; int bonus = 10 + n; score += bonus; break;
        default: score += 100;
        case -2: bonus = 1000; score += bonus; break;
        case 'a': return -1;
    }
    return score;
}
int later(int);
int counted(int* calls, int result) { ++*calls; return result; }

kernel void control(global int* checks, int zero) {
    CHECK(classify(zero) == 11 && classify(1) == 11 && classify(7) == 1100);
    CHECK(classify(-2) == 1000 && classify(97) == -1 && later(3) == 6);

    int total = zero, i, calls = 0;
    for (i = 0; i < 10; i++, total++) {
        switch (i % 3) { case 0: continue; case 1: break; }
        if (i > 6) break; else total += 10;
    }
    CHECK(i == 7 && total == 47);
    do { if (--i > 4) continue; total = 0; } while (i > 5);
    CHECK(i == 5 && total == 47);
    while (i-- > 0) { int fresh[3] = {i}; total += fresh[2]++ + fresh[0]; }
    CHECK(i == -1 && total == 57);
    for (;;) if (++i == 3) break;
    { int i = 8; i++; CHECK(i == 9); }
    CHECK(i == 3);

    total = (zero && counted(&calls, 1)) + (!zero || counted(&calls, 1));
    total += zero ? counted(&calls, 5) : 2;
    CHECK(total == 3 && calls == 0);
    total = (!zero && counted(&calls, 7)) + (zero || counted(&calls, 0));
    CHECK(total == 1 && calls == 2);
    int before = i++, target = zero, max = 2, loop = 3, __x = 4, opaque_zero = 5;
    CHECK(before == 3 && i == 4 && target + max + loop + __x + opaque_zero == 14);
    return;
    checks[0] = 2;
}

int later(int n) { n *= 2; return n; }
