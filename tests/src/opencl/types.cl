// `zero` is an argument, or else the constant 0: both must give the same.
kernel void types(global int* checks, int argument) {
    const int one = ZERO + 1;
    const float nan = NAN * one, big = 3e9f * one;
    CHECK(-one < 0 && -one > 0u && -one < 0L && (uint)-one == 4294967295L && -one + 0UL == ULONG_MAX);
    CHECK(-7 * one / 2 == -3 && -7 * one % 2 == -1 && 7 % (-2 * one) == 1 && -7L * one % 4 == -3);
    CHECK((char)(200 * one) == -56 && (uchar)-one == 255 && (short)(65535 * one) == -1);
    CHECK((uchar)(200 * one) + (uchar)100 == 300 && ~(uchar)one == -2 && (bool)(0.5 * one) == 1);
    CHECK(one << 33 == 2 && 1L << 33 * one == 8589934592 && -8 * one >> 1 == -4 && (char)one << 8 == 256);
    CHECK(INT_MAX + one == INT_MIN && LONG_MIN - one == LONG_MAX && 0x80000000 * one > 0);
    CHECK(0.1f * one != 0.1 && 0.1f * one == (float)0.1 && one / 2 * 2.0 == 0 && 16777217 * one == 16777216.0f);
    CHECK((int)(-2.7 * one) == -2 && (uint)big == 3000000000 && (long)-big == -3000000000);
    CHECK(nan != nan && !(nan < 1) && !(nan >= 1) && nan && 1 / (-0.0 * one) < 0);
    const float zeros[2] = {0};
    CHECK(isnan(0 * nan) && isnan(zeros[1] * nan) && isnan(0.0f / (one - 1)) && !signbit(-0.0f * one + 0));
    CHECK(3 * one < 5L && abs((long)-one) == 1 && min((long)-one, 0L) == -1 && isnan(step(2.0f, one) * nan));
    CHECK(get_global_id(0) - 1 > UINT_MAX && sizeof(size_t) == 8 && sizeof(one ? 'a' : 1.0) == 8);
    CHECK(010 == 8 && '\n' == 10 && '\xff' == -1 && 0x1.8p1 == 3 && DBL_MIN / 4 * one > 0);

    const half third = one / 3.0;
    CHECK(third == 0.333251953125 && third * third == 0.111083984375 && (half)(65520 * one) > 1e9);
    CHECK((half)(1.00048828125 + 0x1p-40 * one) == 1.0009765625 && (half)(2049 * one) == 2048);
    CHECK(as_uint(1.0f * one) == 0x3f800000 && as_double(0x4000000000000000 * one) == 2);
    CHECK(as_ushort(third) == 0x3555 && as_char((uchar)(255 * one)) == -1 && isnan(as_float(-one)));
    CHECK(convert_uchar_sat(300 * one) == 255 && convert_uint_sat(-one) == 0 && convert_int_sat(big) == INT_MAX);
    CHECK(convert_int_rte(2.5f * one) == 2 && convert_int_rtn(-0.5 * one) == -1 && convert_char_sat_rtp(-big) == -128);

    char small = 127 * one;
    bool flag = false;
    small += 1.5, flag += 2;
    half stored[2];
    vstore_half(0.1 * one, 1, stored);
    CHECK(small == -128 && flag == 1 && vload_half(1, stored) == 0.0999755859375f);

    CHECK(min(-one, 2) == -1 && max(-one, 2u) == UINT_MAX && clamp(9L * one, 0L, 5L) == 5);
    CHECK(abs(INT_MIN * one) == 2147483648 && abs(small) == 128 && abs_diff(INT_MIN, one) == 2147483649);
    CHECK(popcount(-one) == 32 && popcount(-1L * one) == 64 && clz(one) == 31 && clz(256UL * one) == 55);
    CHECK(rotate(0x80000001u, 1u * one) == 3 && rotate(1UL, 63UL * one) == 1UL << 63 && clz(one - 1) == 32);
    CHECK(mul_hi(-3 * one, 1 << 30) == -1 && mul_hi(ULONG_MAX, ULONG_MAX * one) == ULONG_MAX - 1);
    CHECK(mul24(3, -one) == -3 && mad24(2, 3, one) == 7 && hadd(INT_MAX, INT_MAX - one) == INT_MAX - 1);
    CHECK(rhadd(one, 2) == 2 && select(1.5, 2.5, one) == 2.5 && select(1, 2, one - 1) == 1);
}
