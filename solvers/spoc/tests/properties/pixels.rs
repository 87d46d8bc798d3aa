//! What the operations do to pixels, restated.

use highwater_spoc::{PixelType, Trial, run_program};

use crate::sample::dag;

const WIDTH: usize = 9;
const TRIAL: Trial = Trial { pixel_type: PixelType::U8, seed: 5 };

fn output(statements: &str, pixel_type: PixelType) -> Vec<i64> {
    run_program(&dag(statements, "o"), Trial { pixel_type, ..TRIAL }).images["o"].pixels().to_vec()
}

#[test]
fn pixelwise_operations_on_200_and_100() {
    for (statement, narrow, wide) in [
        ("add o x y", 44, 300),
        ("sub o y x", 156, -100),
        ("mul o x x", 64, -25536),
        ("div o x y", 2, 2),
        ("addsat o x y", 255, 300),
        ("subsat o y x", 0, -100),
        ("absdiff o y x", 100, 100),
        ("inf o x y", 100, 100),
        ("sup o x y", 200, 200),
        ("and o x y", 64, 64),
        ("or o x y", 236, 236),
        ("xor o x y", 172, 172),
        ("mask o x y", 200, 200),
        ("replace_const o x y 200", 100, 100),
        ("replace_const o x y 100", 0, 0),
        ("not o x", 55, -201),
        ("log2 o x", 7, 7),
        ("div_const o x 0", 255, 32767),
        ("const_div o y 250", 2, 2),
        ("const_subsat o x 50", 0, -150),
        ("inf_const o x 300", 44, 200),
        ("threshold o x 200 300 false", 200, 200),
        ("threshold o x 100 200 true", 255, 32767),
        ("threshold o x 0 199 true", 0, 0),
    ] {
        let text = format!("set_constant x 200; set_constant y 100; {statement}");
        assert_eq!(
            PixelType::ALL.map(|pixel_type| output(&text, pixel_type)[0]),
            [narrow, wide],
            "{statement}"
        );
    }
}

#[test]
fn neighbourhoods_leave_out_what_lies_beyond_the_border() {
    let input = TRIAL.input("a");
    let a = input.pixels();
    let at = |x: usize, y: usize| a[y * WIDTH + x];
    let of = |statement| output(statement, PixelType::U8);
    let east = |index: usize| a[index + usize::from(index % WIDTH < WIDTH - 1)];
    assert_eq!(
        of("erode_8c o a east"),
        (0..a.len()).map(|index| a[index].min(east(index))).collect::<Vec<_>>()
    );
    assert_eq!(of("convolution o a east 3 3")[3], (a[3] + a[4]) / 2);

    let mut corner = [at(0, 0), at(1, 0), at(0, 1), at(1, 1)];
    corner.sort_unstable();
    assert_eq!([of("dilate_8c o a full")[0], of("median_8c o a full")[0]], [corner[3], corner[2]]);
    for (y, left) in [(2, 4), (3, 3)] {
        let hexagon = [
            at(3, y),
            at(4, y),
            at(5, y),
            at(left, y - 1),
            at(left + 1, y - 1),
            at(left, y + 1),
            at(left + 1, y + 1),
        ];
        assert_eq!(of("erode_6c o a full")[y * WIDTH + 4], hexagon.into_iter().min().unwrap());
    }
}

#[test]
fn measures_feed_host_arithmetic() {
    let (a, b) = (TRIAL.input("a"), TRIAL.input("b"));
    let (a, b) = (a.pixels(), b.pixels());
    let top = *a.iter().max().unwrap();
    let first = a.iter().position(|&pixel| pixel == top).unwrap();
    let (volume, distance) = (a.iter().sum(), a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum());
    let plain = dag("global_max_coord a m[0] m[1] y; global_vol a p; global_sad a b d; scalar *p-m[0] e", "");
    let found: Vec<i64> = run_program(&plain, TRIAL).results.into_iter().map(|(_, value)| value).collect();
    assert_eq!(found, [top, (first % WIDTH) as i64, (first / WIDTH) as i64, volume, distance, volume - top]);
}
