constant float WEIGHTS[][2] = {{0.5f, -INFINITY}, 3, 4, {5}};
constant int COUNT = 2 + 1;
typedef float real;

void swap(real* a, real* b) { real kept = *a; *a = *b; *b = kept; }
real* larger(real* a, real* b) { return *a > *b ? a : b; }
real trace(real m[][3]) { return m[0][0] + m[1][1] + m[2][2]; }
int sum(const int* p, const int* end) { int s = 0; while (p < end) s += *p++; return s; }

kernel void pointers(global int* checks, int zero) {
    real x = zero + 1, y = 2, m[COUNT][COUNT] = {{1}, {2, 3}, {4, 5, 6}};
    swap(&x, &y);
    CHECK(x == 2 && y == 1);
    swap(&x, &m[2][2 + zero]);
    *larger(&x, m[0]) += 1;
    CHECK(x == 7 && trace(m) == 6 && ((real*)m)[4] == 3 && m[0][2] == 0);
    CHECK(sizeof m == 36 && sizeof m[0] == 12 && sizeof(WEIGHTS) / sizeof(real) == 6);
    CHECK(WEIGHTS[zero][1] < -FLT_MAX && WEIGHTS[1][zero] == 3 && WEIGHTS[2][1] == 0);

    int first[4] = {1, 2, 3, 4}, second[4], *from = first, *to = second, *none = NULL;
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 4; i++) to[i] = 2 * from[3 - i];
        int* kept = from; from = to; to = kept;
    }
    CHECK(from == second && from != first && second[0] == 32 && first[0] == 4);
    CHECK(sum(from + 1, &from[4]) == 48 && &from[3] - from == 3 && !none && from);
    int steps = 0;
    for (int* p = first + 3; p >= first; p--) steps++;
    first[steps++ - 4]++;
    CHECK(steps == 5 && first[0] == 5);
    if (zero) first[9] = 1 / 0;

    global int* own = checks + 1;
    own[-1] = 77;
    CHECK(sum(checks, own) == 77 && (own - 1)[zero] == 77);
    *checks = 0;
}
