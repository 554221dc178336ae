// The input is a double at every eight bytes: 0.5, 1.5, 2.5 and so on. So a value that is read says
// where it was found. Comments give offsets in doubles; language.rs has the expected output.

struct Body {
    position: vec3<f64>,            // 0
    mass: f64,                      // 3, in the vector's padding
    flag: u32,                      // 4
    velocity: vec2<f64>,            // 6
    count: i64,                     // 8, and the struct rounds up to 12
}

struct World {
    time: f64,                      // 0
    bodies: array<Body, 2>,         // 4
    corners: array<vec3<f64>, 2>,   // 28, four apart
    plain: array<f64, 3>,           // 36
    @align(64) late: f64,           // 40
    rest: array<vec4<f64>>,         // 44
}

struct Short { value: f64 }

struct Settings {
    scale: f64,                     // 0
    shift: vec2<f64>,               // 2
    rows: array<vec4<f64>, 2>,      // 4
    axes: array<vec3<f64>, 2>,      // 12
    centre: vec3<f64>,              // 20
    radius: f64,                    // 23
    short: Short,                   // 24, and then a gap that no member may fill
    range: vec2<f64>,               // 26
}

@group(0) @binding(0) var<storage, read> before: World;
@group(0) @binding(1) var<storage, read_write> after: World;
@group(0) @binding(2) var<uniform> settings: Settings;

const WEIGHTS = array(vec3<f64>(1.0), vec3<f64>(vec2<f64>(2.0, 3.0), 4.0));
var<workgroup> passed: array<vec2<f64>, 2>;
var<private> spare = Body(vec3<f64>(7.0), 8.0, 9u, vec2<f64>(), -1li);

fn doubled(v: ptr<function, vec3<f64>>, component: u32) {
    (*v)[component] *= 2.0;
}

@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) i: u32) {
    let other = 1u - i;
    let body = before.bodies[other];
    var position = body.position.zyx;
    doubled(&position, i);
    after.bodies[i] = Body(position, body.mass, 0u, body.velocity + settings.shift, body.count);
    after.corners[i] = select(before.corners[other], WEIGHTS[i], vec3(0u, 1u, 2u) == vec3(i));
    after.plain[i] = settings.rows[i][other + 2u] - settings.axes[other].z;
    after.rest[i][other] = before.rest[i].w;

    passed[i] = vec2(before.plain[i64(i)], spare.mass);
    workgroupBarrier();
    if i == 0u {
        after.time = before.late * settings.scale + settings.centre[other] * settings.radius;
        after.plain[2] = passed[1].x + passed[0][1];
        after.late = f64(arrayLength(&before.rest)) + settings.short.value * settings.range.y;
    }
}
