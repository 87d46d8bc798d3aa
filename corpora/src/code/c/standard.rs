//! What the standard headers declare. They are never read, so that no answer depends on the machine.
//! Widths are those of 64-bit Unix.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::syntax::{Type, TypeKind};

const HEADERS: &str = "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign stdarg \
    stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string tgmath threads time uchar wchar wctype";

const MATHEMATICAL: &str = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 fmod hypot ldexp log \
    log10 log1p log2 logb nextafter pow remainder scalbn sin sinh tan tanh tgamma cabs carg cexp clog cpow csqrt csin ccos";

const SINGLE_INSTRUCTION: &str =
    "fabs sqrt floor ceil trunc round rint nearbyint fmin fmax fma copysign fdim creal cimag conj";

const PREDICATES: &str = "isnan isinf isfinite isnormal signbit fpclassify isalnum isalpha isdigit islower isupper isspace \
    tolower toupper lround lrint llround llrint ilogb";

const CONSTANTS: &str = "NULL EOF stdin stdout stderr INFINITY NAN HUGE_VAL RAND_MAX CHAR_BIT EXIT_SUCCESS EXIT_FAILURE EDOM ERANGE \
    I CLOCKS_PER_SEC __LINE__ __FILE__ __func__ __FUNCTION__ M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_E M_LN2 M_LN10 M_LOG2E M_LOG10E M_SQRT2 \
    M_SQRT1_2 M_2_SQRTPI INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX SIZE_MAX SHRT_MAX SHRT_MIN UCHAR_MAX DBL_MAX DBL_MIN \
    DBL_EPSILON FLT_MAX FLT_MIN FLT_EPSILON LDBL_MAX LDBL_MIN LDBL_EPSILON";

fn is_among(name: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|word| word == name)
}

pub fn is_header(name: &str) -> bool {
    name.strip_suffix(".h").is_some_and(|stem| is_among(stem, HEADERS))
}

pub fn type_named(name: &str) -> Option<Type> {
    if let Some(plain) = name.strip_prefix("atomic_") {
        let mut ty = type_named(plain)
            .or(is_among(plain, "int uint long ulong llong ullong flag").then_some(Type::INT))?;
        ty.qualifiers.is_atomic = true;
        return Some(ty);
    }
    Some(match name {
        "size_t" | "uintptr_t" | "uintmax_t" => Type::integer(64, false),
        "ssize_t" | "ptrdiff_t" | "intptr_t" | "intmax_t" | "off_t" | "time_t" | "clock_t" => {
            Type::integer(64, true)
        }
        "bool" => TypeKind::Bool.into(),
        "FILE" | "va_list" | "jmp_buf" => TypeKind::Void.into(),
        _ => {
            let bits = name
                .strip_prefix('u')
                .unwrap_or(name)
                .strip_prefix("int")?
                .strip_suffix("_t")?
                .parse()
                .ok()?;
            Type::integer(bits, !name.starts_with('u'))
        }
    })
}

/// The type of a constant.
pub fn constant_named(name: &str) -> Option<Type> {
    static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| CONSTANTS.split_ascii_whitespace().collect());
    let is_real = || {
        ["M_", "DBL_", "FLT_", "LDBL_", "INFINITY", "NAN", "HUGE"].iter().any(|start| name.starts_with(start))
            || name == "I"
    };
    let is_unsigned = name.starts_with('U') && name != "UCHAR_MAX" || name == "SIZE_MAX";
    KNOWN.contains(name).then(|| match is_real() {
        true => TypeKind::Real { bits: 64, is_complex: name == "I" }.into(),
        false => {
            Type::integer(if name.contains("LONG") || name == "SIZE_MAX" { 64 } else { 32 }, !is_unsigned)
        }
    })
}

/// What a function of the library does.
pub enum Behaviour {
    /// A function of its arguments; true if it takes a call.
    Pure(Type, bool),
    Absolute,
    Allocates,
    Exits,
    Asserts,
    /// For each argument, the last for all the rest: `r` and `w` read and write through it, `v` takes its value, and
    /// `s` is a stream. Also the stream that it uses unasked.
    Touches(&'static str, Option<&'static str>),
}

pub fn behaviour(name: &str) -> Option<Behaviour> {
    let is_of =
        |list| is_among(name, list) || name.strip_suffix(['f', 'l']).is_some_and(|stem| is_among(stem, list));
    let real = TypeKind::Real { bits: 64, is_complex: false }.into();
    Some(match name {
        "abs" | "labs" | "llabs" => Behaviour::Absolute,
        "malloc" | "calloc" | "aligned_alloc" | "alloca" => Behaviour::Allocates,
        "exit" | "abort" | "_Exit" | "longjmp" => Behaviour::Exits,
        "assert" => Behaviour::Asserts,
        "printf" | "puts" | "putchar" => Behaviour::Touches("r", Some("stdout")),
        "scanf" | "getchar" => Behaviour::Touches("rw", Some("stdin")),
        "rand" | "srand" => Behaviour::Touches("v", Some("rand")),
        "fprintf" | "fflush" | "fgetc" | "getc" => Behaviour::Touches("sr", None),
        "fscanf" => Behaviour::Touches("srw", None),
        "fputs" | "fputc" | "putc" => Behaviour::Touches("rs", None),
        "fwrite" => Behaviour::Touches("rvvs", None),
        "fread" => Behaviour::Touches("wvvs", None),
        "memcpy" | "memmove" | "memset" | "strcpy" | "strncpy" | "strcat" | "sprintf" | "snprintf"
        | "free" => Behaviour::Touches("wr", None),
        "strlen" | "strcmp" | "strncmp" | "memcmp" | "atoi" | "atof" => Behaviour::Touches("r", None),
        "frexp" | "modf" | "frexpf" | "modff" => Behaviour::Touches("vw", None),
        _ if is_of(MATHEMATICAL) => Behaviour::Pure(real, true),
        _ if is_of(SINGLE_INSTRUCTION) => Behaviour::Pure(real, false),
        _ if is_among(name, PREDICATES) => Behaviour::Pure(Type::INT, false),
        _ => return None,
    })
}
