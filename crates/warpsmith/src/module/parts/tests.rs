use warpsmith_manifest::{Kernel, Manifest};

use super::{Groups, Source};

const FORMATTER: &str = "_RNvXCs1_1kNtB2_1PNtNtCs2_4core3fmt5Debug3fmt";
const OBJECT_FORMATTER: &str = "_RNvXs_NtCs2_4core3fmtRDNtB4_7DisplayEL_Bn_3fmt";
const PRINT: &str = "_RNvNtCs3_16warpsmith_device5print5print";

/// The entries and statics in the part of the first entry, in a module with these entries' bodies.
/// Each entry is safe unless its name says otherwise.
fn part(entries: &[(&str, &str)]) -> Vec<String> {
    let mut ptx = format!(
        ".global .u32 A; .global .u32 B; .global .u64 TO_B = generic(B); .global .b8 constant_$_1;
         .global .b8 _RNvNtCs2_4core3num5TABLE; .global .b8 _RNvCs1_1k5TABLE;
         .func area() {{ ret; }} .func uses_a() {{ st.u32 [A], 1; }}
         .func {OBJECT_FORMATTER}() {{ call %rd1, prototype; }}
         .func {FORMATTER}() {{ ret; }} .func {PRINT}() {{ call %rd1, prototype; }}"
    );
    let mut manifest = Manifest::default();
    for (name, body) in entries {
        ptx += &format!(".entry {name}() {{ {body} }}");
        let (symbol, is_unsafe) = (name.to_string(), name.starts_with("unsafe"));
        manifest.kernels.push(Kernel { symbol, is_unsafe, ..Kernel::default() });
    }
    let source = Source::new(&ptx).unwrap();
    let first = source.find(entries[0].0).unwrap();
    let members = Groups::new(&source, &manifest).members(&source, first);
    members.into_iter().map(|it| source.symbols[it].name.clone()).collect()
}

#[test]
fn entries_go_together_if_a_chain_of_statics_links_them() {
    let entries = [
        ("first", "call uses_a;"),
        ("apart", "call area;"),
        ("last", "mov.u64 %rd1, TO_B;"),
        ("link", "st.u32 [A], 1; st.u32 [B], 1;"),
    ];
    assert_eq!(part(&entries), ["A", "B", "TO_B", "first", "last", "link"]);
}

#[test]
fn an_opcode_is_no_mention_of_a_kernel() {
    let entries =
        [("a", "add.u32 %r1, 1, 2; exit;"), ("add", "call uses_a;"), ("exit", "call uses_a;")];
    assert_eq!(part(&entries), ["a"]);
}

#[test]
fn only_a_users_read_only_static_has_one_address() {
    let readers = |name: &str| {
        let body = format!("mov.u64 %rd1, {name};");
        part(&[("a", &body), ("b", &body)])
    };
    assert_eq!(readers("constant_$_1"), ["a"]);
    assert_eq!(readers("_RNvNtCs2_4core3num5TABLE"), ["a"]);
    assert_eq!(readers("_RNvCs1_1k5TABLE"), ["_RNvCs1_1k5TABLE", "a", "b"]);
}

#[test]
fn entries_go_together_if_a_function_pointer_may_pass_between_them() {
    let prints = &*format!("mov.u64 %rd1, {FORMATTER}; call {PRINT};");
    let (takes, calls) = ("mov.u64 %rd1, area;", "call %rd1, prototype;");
    assert_eq!(part(&[("calls", calls), ("prints", prints), ("takes", takes)]), ["calls", "takes"]);
    assert_eq!(part(&[("a", prints), ("b", prints), ("calls", calls)]), ["a"]);
    assert_eq!(
        part(&[("unsafe_a", prints), ("unsafe_b", prints), ("c", prints)]),
        ["unsafe_a", "unsafe_b"]
    );
    let with_pointers = [("unsafe_a", prints), ("b", prints), ("takes", takes)];
    assert_eq!(part(&with_pointers), ["unsafe_a", "takes"]);
    let prints_object = &*format!("mov.u64 %rd1, {OBJECT_FORMATTER}; call {PRINT};");
    let with_object = [("unsafe_a", prints_object), ("b", prints), ("plain", "")];
    assert_eq!(part(&with_object), ["unsafe_a", "b"]);
}

#[test]
fn a_cut_keeps_what_is_reached_on_its_lines() {
    let ptx = "// A comment.\n.version 8.0\n.func f();\n.entry a()\n{ ret; }\n\
               .entry b() {\ncall f; }\n.func f() {}\n.file 1 \"a\"";
    let source = Source::new(ptx).unwrap();
    let kept = source.reach(&[source.find("b").unwrap()]);
    assert_eq!(
        source.cut(&kept, |_, text, part| part.push_str(text)),
        "\n.version 8.0\n.func f();\n\n\n.entry b() {\ncall f; }\n.func f() {}\n.file 1 \"a\"\n"
    );
}

#[test]
fn the_empty_section_that_the_first_release_wrote_can_be_cut() {
    assert!(Source::new(".entry a() { ret; }\n.section\t.debug_macinfo\t{\t}").is_some());
}
