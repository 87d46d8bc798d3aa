//! FREIA programs in C.

mod control;
mod faults;
mod images;
mod scalars;

use highwater_corpora::code::{Code, Language, Library};
use highwater_corpora::spoc::{SourceProgram, SourcePrograms, read_source};
use highwater_spoc::Operation;

/// Short names keep each case on a line or two.
const SHORTHAND: &str = "
#define image freia_data2d *
#define NEW freia_common_create_data(16, 64, 64)
#define OP(name, ...) freia_aipo_##name(__VA_ARGS__)
#define CIPO(name, ...) freia_cipo_##name(__VA_ARGS__)
#define SEND(it) freia_common_tx_image(it, 0)
#define RECEIVE(it) freia_common_rx_image(it, 0)
#define FREE freia_common_destruct_data
";

const HEADER: &str = "
typedef struct { void *raw, **row; unsigned bpp, width, height, widthWa, heightWa; } freia_data2d;
typedef enum { FREIA_OK, FREIA_SIZE_ERROR } freia_status;
extern const int32_t freia_morpho_kernel_8c[9];
freia_data2d *freia_common_create_data(unsigned, unsigned, unsigned);
freia_status freia_aipo_not(freia_data2d *, const freia_data2d *);
";

fn read(text: &str) -> SourcePrograms {
    let code = Code { language: Language::C, path: "test.c".into() };
    read_source(text.as_bytes(), &code, &Library::new(Default::default()))
}

/// As in `loop i -> o: o = not(i)`. Copies of an image onto itself are left out.
fn outline(read: &SourceProgram) -> String {
    let program = read.dag.program();
    let shown = program
        .statements
        .iter()
        .filter(|it| it.operation != Operation::Copy || it.output.as_ref() != it.inputs.first());
    let statements: Vec<_> = shown.map(ToString::to_string).collect();
    let (inputs, outputs) = (program.inputs.join(" "), program.outputs.join(" "));
    format!("{}{inputs} -> {outputs}: {}", if read.is_in_loop { "loop " } else { "" }, statements.join("; "))
}

/// Each program's outline, then each error with its line in `text`, without and with FREIA's declarations.
#[track_caller]
fn check(text: &str, expected: &[&str]) {
    for header in ["", HEADER] {
        let before = format!("{header}{SHORTHAND}");
        let read = read(&format!("{before}{text}"));
        let offset = before.lines().count() as u64;
        let errors = read.errors.iter().map(|error| format!("{}: {error}", error.line.unwrap() - offset));
        let found: Vec<_> = read.programs.iter().map(outline).chain(errors).collect();
        let fits = |(found, expected): (&String, &&str)| match expected.strip_suffix("...") {
            Some(start) => found.starts_with(start),
            None => found == expected,
        };
        assert!(found.len() == expected.len() && found.iter().zip(expected).all(fits), "{text}\n{found:#?}");
    }
}
