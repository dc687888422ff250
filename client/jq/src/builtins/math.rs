//! Functions of numbers.

use crate::number::HAS_AVOIDED_ROUNDING;
use crate::stop::{Result, Stop};
use crate::value::Value;

pub fn find(name: &str, arity: usize) -> Option<fn(Value, &[Value]) -> Result> {
    Some(match (name, arity) {
        // A filter asks this to foresee how jq rounds, so the answer would mislead it.
        ("have_decnum", 0) => |_, _| {
            if HAS_AVOIDED_ROUNDING.get() {
                Err(Stop::unsupported("have_decnum after exact arithmetic"))
            } else {
                Ok(true.into())
            }
        },
        ("nan", 0) => |_, _| Ok(f64::NAN.into()),
        ("infinite", 0) => |_, _| Ok(f64::INFINITY.into()),
        ("isnan", 0) => |x, _| Ok(x.as_float().is_some_and(f64::is_nan).into()),
        ("isinfinite", 0) => |x, _| Ok(x.as_float().is_some_and(f64::is_infinite).into()),
        ("isnormal", 0) => |x, _| Ok(x.as_float().is_some_and(f64::is_normal).into()),

        ("floor", 0) => |x, _| rounded(x, f64::floor),
        ("ceil", 0) => |x, _| rounded(x, f64::ceil),
        ("round", 0) => |x, _| rounded(x, f64::round),
        ("trunc", 0) => |x, _| rounded(x, f64::trunc),
        ("rint" | "nearbyint", 0) => |x, _| rounded(x, f64::round_ties_even),
        ("fabs", 0) => |x, _| match &x {
            Value::Number(number) if number.is_large_integer() => {
                Ok(Value::Number(number.absolute()))
            }
            _ => unary(&x, f64::abs),
        },

        ("sqrt", 0) => |x, _| unary(&x, f64::sqrt),
        ("exp", 0) => |x, _| unary(&x, f64::exp),
        ("exp2", 0) => |x, _| unary(&x, f64::exp2),
        ("expm1", 0) => |x, _| unary(&x, f64::exp_m1),
        ("log", 0) => |x, _| unary(&x, f64::ln),
        ("log2", 0) => |x, _| unary(&x, f64::log2),
        ("log10", 0) => |x, _| unary(&x, f64::log10),
        ("log1p", 0) => |x, _| unary(&x, f64::ln_1p),
        ("sin", 0) => |x, _| unary(&x, f64::sin),
        ("cos", 0) => |x, _| unary(&x, f64::cos),
        ("tan", 0) => |x, _| unary(&x, f64::tan),
        ("asin", 0) => |x, _| unary(&x, f64::asin),
        ("acos", 0) => |x, _| unary(&x, f64::acos),
        ("atan", 0) => |x, _| unary(&x, f64::atan),
        ("sinh", 0) => |x, _| unary(&x, f64::sinh),
        ("cosh", 0) => |x, _| unary(&x, f64::cosh),
        ("tanh", 0) => |x, _| unary(&x, f64::tanh),

        ("significand", 0) => |x, _| unary(&x, |x| libm::frexp(x).0 * 2.0),
        ("logb", 0) => |x, _| unary(&x, binary_exponent),
        ("frexp", 0) => |x, _| {
            let (fraction, exponent) = libm::frexp(float(&x)?);
            Ok(Value::from_iter([fraction, exponent.into()]))
        },
        ("modf", 0) => |x, _| {
            let (fraction, whole) = libm::modf(float(&x)?);
            Ok(Value::from_iter([fraction, whole]))
        },

        ("pow", 2) => |_, xy| binary(xy, f64::powf),
        ("atan2", 2) => |_, xy| binary(xy, f64::atan2),
        ("hypot", 2) => |_, xy| binary(xy, f64::hypot),
        ("fmin", 2) => |_, xy| binary(xy, |x, y| if x == y { x } else { x.min(y) }),
        ("fmax", 2) => |_, xy| binary(xy, |x, y| if x == y { x } else { x.max(y) }),
        ("fmod", 2) => |_, xy| binary(xy, libm::fmod),
        ("fdim", 2) => |_, xy| binary(xy, libm::fdim),
        ("copysign", 2) => |_, xy| binary(xy, f64::copysign),
        ("drem" | "remainder", 2) => |_, xy| binary(xy, libm::remainder),
        ("nextafter" | "nexttoward", 2) => |_, xy| binary(xy, libm::nextafter),
        ("ldexp" | "scalbln", 2) => |_, xy| {
            if float(&xy[0]).and(float(&xy[1]))?.abs() < f64::from(i32::MAX) {
                binary(xy, |x, y| libm::ldexp(x, y as i32))
            } else {
                Err(Stop::unsupported("an exponent beyond 32 bits"))
            }
        },
        ("fma", 3) => |_, xyz| {
            Ok(float(&xyz[0])?
                .mul_add(float(&xyz[1])?, float(&xyz[2])?)
                .into())
        },
        _ => return None,
    })
}

fn float(value: &Value) -> Result<f64> {
    value
        .as_float()
        .ok_or_else(|| Stop::about(value, "number required"))
}

fn unary(value: &Value, function: fn(f64) -> f64) -> Result {
    Ok(function(float(value)?).into())
}

fn binary(arguments: &[Value], function: fn(f64, f64) -> f64) -> Result {
    Ok(function(float(&arguments[0])?, float(&arguments[1])?).into())
}

fn rounded(value: Value, round: fn(f64) -> f64) -> Result {
    match &value {
        Value::Number(number) if number.is_large_integer() => Ok(value),
        _ => unary(&value, round),
    }
}

fn binary_exponent(x: f64) -> f64 {
    if x == 0.0 || !x.is_finite() {
        x.abs().log2()
    } else {
        libm::ilogb(x).into()
    }
}
