//! Durations, sizes, counts and lists as people say them.

use crate::{order, units::Bytes};

const MINUTE: f64 = 60.0;
const HOUR: f64 = 3600.0;
const DAY: f64 = 86_400.0;

/// A number with at most `decimals` decimals and no trailing zeros: `1,234.5`.
pub(crate) fn decimal(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let fraction = fraction.trim_end_matches('0');
    let mut text = String::new();
    if value < 0.0 && (whole != "0" || !fraction.is_empty()) {
        text.push('−');
    }
    for (position, digit) in whole.chars().enumerate() {
        if position > 0 && (whole.len() - position) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    if !fraction.is_empty() {
        text.push('.');
        text.push_str(fraction);
    }
    text
}

/// A number to about two figures, with all of its whole part: `0.042`, `3.1`, `31`, `1,234`.
pub(crate) fn number(value: f64) -> String {
    let decimals = [10.0, 1.0, 0.1, 0.01].iter().take_while(|&&bound| value.abs() < bound).count();
    decimal(value, decimals)
}

/// A count to about two figures once it is in the millions: `5.2 billion`.
pub(crate) fn roughly(count: f64) -> String {
    let units = [(1e12, "trillion"), (1e9, "billion"), (1e6, "million")];
    match units.into_iter().find(|&(unit, _)| count >= 0.9995 * unit) {
        Some((unit, name)) => format!("{} {name}", number(count / unit)),
        None => decimal(count, 0),
    }
}

/// A whole number with its thousands apart: `12,500`.
pub(crate) fn count(value: u64) -> String {
    decimal(value as f64, 0)
}

/// A count and its regular noun: `1 worker`, `1,200 pieces`.
pub(crate) fn plural(value: u64, noun: &str) -> String {
    amount(count(value), noun)
}

fn amount(number: String, noun: &str) -> String {
    let ending = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// Seconds in at most two units: `250 ms`, `4.5 s`, `1 min 30 s`, `4 min`, `2 h 5 min`.
pub(crate) fn duration(seconds: f64) -> String {
    let pair = |large: f64, large_name: &str, small: f64, small_name: &str| {
        let smalls = (seconds / small).round();
        let (larges, rest) = ((smalls * small / large).floor(), smalls % (large / small));
        let head = format!("{} {large_name}", decimal(larges, 0));
        if rest == 0.0 { head } else { format!("{head} {} {small_name}", decimal(rest, 0)) }
    };
    if seconds < 0.0 {
        format!("−{}", duration(-seconds))
    } else if seconds > 0.0 && seconds < 0.9995 {
        format!("{} ms", number(seconds * 1000.0))
    } else if seconds < MINUTE - 0.05 {
        format!("{} s", decimal(seconds, 1))
    } else if seconds < HOUR - 0.5 {
        pair(MINUTE, "min", 1.0, "s")
    } else if seconds < 2.0 * DAY {
        pair(HOUR, "h", MINUTE, "min")
    } else {
        pair(DAY, "days", HOUR, "h")
    }
}

/// Whether two times lie too close together for [`duration`] to tell them apart.
pub(crate) fn is_same_duration(one: f64, other: f64) -> bool {
    duration(one) == duration(other)
}

/// An axis or a column of summed time is always in minutes, so that any two can be compared.
pub(crate) const EFFORT_SECONDS: f64 = MINUTE;

/// Time summed over several of something: `effort(1860.0, "worker")` is `31 worker-minutes`.
/// Less than a minute is in seconds.
pub(crate) fn effort(seconds: f64, of: &str) -> String {
    match seconds.abs() < MINUTE - 0.5 {
        true => amount(number(seconds), &format!("{of}-second")),
        false => amount(
            number((seconds / MINUTE).abs().max(1.0).copysign(seconds)),
            &format!("{of}-minute"),
        ),
    }
}

/// A size in binary units: `512 B`, `1.5 GiB`.
pub(crate) fn bytes(size: f64) -> String {
    const UNITS: [&str; 6] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
    let (mut scaled, mut unit) = (size, 0);
    while scaled.abs() >= 1023.5 && unit + 1 < UNITS.len() {
        scaled /= 1024.0;
        unit += 1;
    }
    format!("{} {}", decimal(scaled, usize::from(scaled.abs() < 100.0)), UNITS[unit])
}

impl Bytes {
    pub fn said(self) -> String {
        bytes(self.0 as f64)
    }
}

/// An amount of money. A small one keeps two figures: `12.50`, `0.042`.
pub(crate) fn price(amount: f64) -> String {
    let further = [0.1, 0.01, 0.001].iter().filter(|&&bound| amount > 0.0 && amount < bound);
    let decimals = 2 + further.count();
    format!("{amount:.decimals$}")
}

/// At most `most` letters of a name. Its end is kept, which is what sets one log's apart.
pub(crate) fn shortened(name: &str, most: usize) -> String {
    match name.chars().count().checked_sub(most + 1) {
        Some(surplus) => std::iter::once('…').chain(name.chars().skip(surplus + 2)).collect(),
        None => name.into(),
    }
}

/// A share of one as a percentage: `4.5%`, `31%`.
pub(crate) fn percent(share: f64) -> String {
    // Formatting alone would round a half to the even side.
    let steps = if share.abs() < 0.1 { 10.0 } else { 1.0 };
    format!("{}%", decimal((share * 100.0 * steps).round() / steps, 1))
}

/// The parts of one whole, as whole percentages that add up to 100. The first is rounded as it
/// would be alone, since it is also quoted alone, and the largest remainders of the others round up.
pub(crate) fn whole_percents(parts: &[f64]) -> Vec<f64> {
    let whole = parts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let exact: Vec<f64> = parts.iter().map(|part| part / whole * 100.0).collect();
    let mut said: Vec<f64> = exact.iter().map(|share| share.floor()).collect();
    said.iter_mut().zip(&exact).take(1).for_each(|(first, share)| *first = share.round());
    let mut others: Vec<usize> = (1..parts.len()).filter(|&it| exact[it] > said[it]).collect();
    order::sort_by_key(&mut others, |&it| order::falling(exact[it] - said[it]));
    let missing = (100.0 - said.iter().sum::<f64>()) as usize;
    others.into_iter().take(missing).for_each(|it| said[it] += 1.0);
    said
}

/// Those in words.
pub(crate) fn percents(parts: &[f64]) -> Vec<String> {
    let say = |(share, &part): (f64, &f64)| match share {
        0.0 if part > 0.0 => "<1%".into(),
        _ => format!("{}%", decimal(share, 0)),
    };
    whole_percents(parts).into_iter().zip(parts).map(say).collect()
}

/// Items as a sentence lists them: `a, b and c`.
pub(crate) fn list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [head @ .., last] => format!("{} and {last}", head.join(", ")),
    }
}

/// The text with its first letter in upper case.
pub(crate) fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// A user's text on one line, without the characters that XML forbids or a terminal obeys.
pub(crate) fn printable(text: &str) -> String {
    let is_unprintable =
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.chars().map(|letter| if is_unprintable(letter) { ' ' } else { letter }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_use_at_most_two_units_and_carry_when_rounded() {
        let cases = [
            (0.0, "0 s"),
            (0.25, "250 ms"),
            (4.5, "4.5 s"),
            (59.96, "1 min"),
            (104.2, "1 min 44 s"),
            (119.99, "2 min"),
            (250.0, "4 min 10 s"),
            (3599.7, "1 h"),
            (7500.0, "2 h 5 min"),
            (180_000.0, "2 days 2 h"),
        ];
        for (seconds, text) in cases {
            assert_eq!(duration(seconds), text);
        }
    }

    #[test]
    fn numbers_group_thousands_and_never_show_a_negative_zero() {
        assert_eq!(number(1_234_567.8), "1,234,568");
        assert_eq!(number(0.0421), "0.042");
        assert_eq!(number(-3.12), "−3.1");
        assert_eq!(decimal(-0.001, 1), "0");
    }

    #[test]
    fn nouns_agree_with_the_number_as_shown() {
        assert_eq!(plural(1, "worker"), "1 worker");
        assert_eq!(plural(1200, "piece"), "1,200 pieces");
        assert_eq!(effort(1860.0, "worker"), "31 worker-minutes");
        assert_eq!(effort(60.6, "worker"), "1 worker-minute");
        assert_eq!(effort(59.6, "worker"), "1 worker-minute");
        assert_eq!(effort(15.0, "worker"), "15 worker-seconds");
    }

    #[test]
    fn the_parts_of_a_whole_add_up_to_a_hundred() {
        assert_eq!(percents(&[60.6, 20.8, 18.6]), ["61%", "21%", "18%"]);
        assert_eq!(percents(&[1.0, 1.0, 1.0, 0.0]), ["33%", "34%", "33%", "0%"]);
        assert_eq!(percents(&[998.0, 2.0]), ["100%", "<1%"]);
        assert_eq!(percents(&[0.0, 0.0]), ["0%", "0%"]);
    }

    #[test]
    fn sizes_are_binary() {
        assert_eq!(bytes(512.0), "512 B");
        assert_eq!(bytes(1.5 * 1024.0 * 1024.0 * 1024.0), "1.5 GiB");
        assert_eq!(bytes(1024.0 * 1024.0 - 1.0), "1 MiB");
    }
}
