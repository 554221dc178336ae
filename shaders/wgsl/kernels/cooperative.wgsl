//@ Each subgroup keeps ROWS by COLUMNS fragments of the product in registers. The operands have been
//@ copied into whole fragments (see fragments.wgsl), so every load is one dense run of memory and no
//@ edge needs a test. The subgroups of a workgroup share their loads through the cache.
alias Left = coop_mat{{SIZE}}x{{SIZE}}<f16, A>;
alias Right = coop_mat{{SIZE}}x{{SIZE}}<f16, B>;
alias Sums = coop_mat{{SIZE}}x{{SIZE}}<f32, C>;
const SIZE = {{SIZE}}u;
const AREA = SIZE * SIZE;
const SUBGROUP = {{SUBGROUP}}u;
const SUBGROUP_ROWS = {{SUBGROUP_ROWS}}u;
const SUBGROUP_COLUMNS = {{SUBGROUP_COLUMNS}}u;
const ROWS = {{ROWS}}u;
const COLUMNS = {{COLUMNS}}u;
const WIDTH = COLUMNS * SIZE;

// One row of fragments for each subgroup, on its way to the epilogue.
var<workgroup> strips: array<f32, SUBGROUP_ROWS * SUBGROUP_COLUMNS * SIZE * WIDTH>;

fn first_stage(group: u32, thread: u32) {
    let split = group / params.tiles;
    let tile = group % params.tiles;
    let subgroup = thread / SUBGROUP;
    let batch = tile / params.column_tiles / params.row_tiles;
    let row_tile = tile / params.column_tiles % params.row_tiles;
    let row_band = (row_tile * SUBGROUP_ROWS + subgroup / SUBGROUP_COLUMNS) * ROWS;
    let column_band = (tile % params.column_tiles * SUBGROUP_COLUMNS + subgroup % SUBGROUP_COLUMNS) * COLUMNS;
    let band = params.steps * AREA;
    let left_start = (batch * params.row_tiles * SUBGROUP_ROWS * ROWS + row_band) * band;
    let right_start = (batch * params.column_tiles * SUBGROUP_COLUMNS * COLUMNS + column_band) * band;
    let begin = split * params.split_steps * AREA;
    let end = min(begin + params.split_steps * AREA, band);

    //@ for i < ROWS
    //@ for j < COLUMNS
    var sum{{i}}_{{j}} = Sums();
    //@ end
    //@ end
    //@ for i < ROWS
    var next_a{{i}} = coopLoadT<Left>(&left[left_start + {{i}}u * band + begin], SIZE);
    //@ end
    //@ for j < COLUMNS
    var next_b{{j}} = coopLoad<Right>(&right[right_start + {{j}}u * band + begin], SIZE);
    //@ end
    for (var at = begin; at < end; at += AREA) {
        // The next step is fetched while this one is multiplied.
        let next = min(at + AREA, end - AREA);
        //@ for i < ROWS
        let a{{i}} = next_a{{i}};
        next_a{{i}} = coopLoadT<Left>(&left[left_start + {{i}}u * band + next], SIZE);
        //@ end
        //@ for j < COLUMNS
        let b{{j}} = next_b{{j}};
        next_b{{j}} = coopLoad<Right>(&right[right_start + {{j}}u * band + next], SIZE);
        //@ end
        //@ for i < ROWS
        //@ for j < COLUMNS
        sum{{i}}_{{j}} = coopMultiplyAdd(a{{i}}, b{{j}}, sum{{i}}_{{j}});
        //@ end
        //@ end
    }

    // A loop, so that the epilogue is compiled once.
    let strip = subgroup * SIZE * WIDTH;
    for (var i = 0u; i < ROWS; i++) {
        //@ for i < ROWS
        if i == {{i}}u {
            //@ for j < COLUMNS
            coopStoreT(sum{{i}}_{{j}}, &strips[strip + {{j}}u * SIZE], WIDTH);
            //@ end
        }
        //@ end
        workgroupBarrier();
        for (var n = thread % SUBGROUP; n < SIZE * WIDTH; n += SUBGROUP) {
            let row = (row_band + i) * SIZE + n / WIDTH;
            let column = column_band * SIZE + n % WIDTH;
            if row < params.rows && column < params.columns {
                let total = Totals(rounded_f32(strips[strip + n]));
                deliver((batch * params.rows + row) * params.columns + column, split, total);
            }
        }
        workgroupBarrier();
    }
}
