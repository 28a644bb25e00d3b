use super::{comparison::example, *};
use crate::Capture;

fn h100() -> Gpu {
    Capture::sample("h100").unwrap().machine().gpus()[0].clone()
}

/// True, false or unknown, told apart by asking for the filter and for its negation.
fn verdict(gpu: &Gpu, text: &str) -> Option<bool> {
    let matches = |text: &str| text.parse::<Filter>().unwrap().matches(gpu);
    let (holds, fails) = (matches(text), matches(&format!("not ({text})")));
    assert!(!(holds && fails), "{text}");
    (holds || fails).then_some(holds)
}

fn refusal(text: &str) -> String {
    text.parse::<Filter>().expect_err(text).to_string()
}

#[test]
fn each_type_compares_by_its_meaning() {
    let gpu = h100();
    for (text, expected) in [
        ("vendor == nvidia and memory.free >= 20GiB and bf16", true),
        ("VENDOR=NVIDIA AND Memory.Total>20 gib&&!fp4", true),
        ("\u{feff}bf16\r\n\tand\u{a0}fp8 == yes\r\n", true),
        ("vendor != nvidia || bf16 == false", false),
        ("memory.total > 80GB", true),
        ("memory.total > 80GiB", false),
        ("compute.units >= 132 and compute.units <= 132", true),
        ("compute.units > 132 or compute.units < 132", false),
        ("name == 'nvidia h100 80gb hbm3' and name contains “H100 80GB”", true),
        ("name == h100 or name contains \"and\"", false),
        ("compute_cap > 8.9 and compute_cap < 10 and compute_cap == 9", true),
        ("pci.vendor_id == 10DE and pci.address != FF:1F.7", true),
        ("clock.core.max == 1.98GHz and memory.bandwidth > 3 TB/s", true),
        ("power.limit == 700 W and temperature > 5°C and utilization.gpu <= 100%", true),
        ("bf16 or fp4 and fp4", true),
        ("(bf16 or fp4) and fp4", false),
        ("not bf16 and fp4", false),
    ] {
        assert_eq!(verdict(&gpu, text), Some(expected), "{text}");
    }
    let address = format!("pci.address == {}", gpu.pci_bus_id().unwrap());
    assert_eq!(verdict(&gpu, &address), Some(true));
}

#[test]
fn an_unknown_value_decides_nothing() {
    let gpu = h100();
    for (text, expected) in [
        ("partition.index == 0", None),
        ("partition.index != 0", None),
        ("partition.index == 0 or not partition.index == 0", None),
        ("partition.index == 0 and bf16", None),
        ("partition.index == 0 or fp4", None),
        ("partition.index == 0 or bf16", Some(true)),
        ("partition.index == 0 and fp4", Some(false)),
    ] {
        assert_eq!(verdict(&gpu, text), expected, "{text}");
    }
}

#[test]
fn a_mistake_is_named_and_pointed_at() {
    for (before, after, advice) in [
        ("", "", "expected a property"),
        ("bf16 and ", "memory.fre > 1GiB", "did you mean `memory.free`?"),
        ("vendor == ", "nvida", "did you mean `nvidia`?"),
        ("kind == ", "zzz", "one of: discrete"),
        ("memory.free >= ", "20 and bf16", "needs a unit"),
        ("memory.free >", "", "expected a value"),
        ("memory.free ", "and bf16", "expected a comparison"),
        ("name ", "> h100", "have an order"),
        ("index ", "contains 1", "needs free text"),
        ("name == NVIDIA ", "H100", "put quotes"),
        ("name == ", "'H100", "never closed"),
        ("bf16 and ", "(fp8", "never closed"),
        ("temperature < 80°C", ")", "closes nothing"),
        ("bf16 ", "& fp8", "did you mean `and`?"),
        ("temperature < ", "nan", "cannot be"),
        ("utilization.gpu < ", "101", "cannot be"),
    ] {
        let message = refusal(&format!("{before}{after}"));
        let pointer = format!("\n  {before}{after}\n  {}^", " ".repeat(before.chars().count()));
        assert!(message.contains(advice) && message.ends_with(&pointer), "{message}");
    }
    assert_eq!("fp9".parse::<Filter>().unwrap_err().kind(), ErrorKind::UnknownProperty);
    assert!(!refusal("name == \x1b[2J").contains('\x1b'));
}

#[test]
fn a_long_filter_is_shown_around_its_mistake() {
    let message = refusal(&format!("{0}) {0}", "bf16 and ".repeat(99)));
    let [_, shown, caret] = message.lines().collect::<Vec<_>>()[..] else { panic!("{message}") };
    assert_eq!(shown.chars().nth(caret.len() - 1), Some(')'));
    assert!(shown.chars().count() <= 80);
}

#[test]
fn every_suggested_comparison_parses() {
    for property in Property::all() {
        let text = format!("{property} {0} or {property} {0}", example(property));
        let filter: Filter = text.parse().unwrap();
        assert_eq!(filter.properties().collect::<Vec<_>>(), [property]);
        assert_eq!(filter.to_string(), text);
    }
}

#[test]
fn length_and_nesting_are_limited() {
    let nested = |depth| format!("{}bf16{}", "(".repeat(depth), ")".repeat(depth));
    assert!(nested(64).parse::<Filter>().is_ok());
    assert!(refusal(&nested(65)).contains("at most 64 deep"));
    assert!(refusal(&"!".repeat(MAX_BYTES)).contains("at most 64 deep"));
    let chain = |tests| "fp4 or ".repeat(tests) + "bf16";
    assert!(chain(9000).parse::<Filter>().is_ok());
    assert!(refusal(&chain(10_000)).contains("at most 64 KiB"));
}

#[test]
fn every_short_run_of_tokens_parses_or_is_pointed_at() {
    let pieces = ["bf16", "name", "power.draw", " ", "(", ")", "!", "=", "<", "|", "“", "'", "1"];
    for number in 0..pieces.len().pow(3) {
        let piece = |place| pieces[number / pieces.len().pow(place) % pieces.len()];
        let text: String = (0..3).map(piece).collect();
        match text.parse::<Filter>() {
            Ok(filter) => assert_eq!(filter.to_string(), text.trim()),
            Err(error) => assert!(error.to_string().ends_with('^'), "{text}"),
        }
    }
}
