//! Editing PTX: what is not edited stays as it was, whether or not it is understood.

use warpsmith_ptx::tree::{Kind, Node, Tree};
use warpsmith_ptx::{Operand, Target, Type, Version};

/// `ptxas` accepts all of this. Some of it is beyond the parser.
const SAMPLE: &str = r#"// A banner.
.version 8.3
.target sm_90
.address_size 64
.global .texref image;
.global .u32 sums[2] = {1 + 2 * 3, (4)};
.extern .func (.param .b32 r) helper (.param .b64 p);
.func .attribute(.unified(1, 2)) unified() { ret; }
.visible .entry k(.param .u64 .ptr .align 4 out) .maxntid 64
{
    .reg .b32 %r<3>, t; /* größe { */
    .reg .b64 %rd<2>;
    .loc 1 4 5
    .loc 1 2 3, function_name $L__info_string0+1, inlined_at 1 4 5
$L__BB0_1:
    .pragma "nounroll";
    add.u32 %r1, %r2, (1 << 3) * 2; st.u32 [%rd1+2*4], %r1;
    { p : .callprototype ()_ (.param .b64 _); { ret; } }
    targets: .branchtargets $L__BB0_1;
}
.file 1 "a.rs", 17, 4
.section .debug_str { $L__info_string0: .b8 95, 0 }
// The end."#;

#[test]
fn a_module_is_printed_as_it_was_read() {
    for text in [SAMPLE.to_owned(), SAMPLE.replace('\n', "\r\n"), String::new()] {
        assert_eq!(Tree::parse(&text).unwrap().to_string(), text);
    }
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_the_sample() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("m.ptx"), SAMPLE.replace("größe", "")).unwrap();
    let mut ptxas = std::process::Command::new("ptxas");
    let run = ptxas.args(["-arch=sm_90", "-c", "m.ptx"]).current_dir(&folder).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}

#[test]
fn only_what_is_not_understood_is_opaque() {
    let tree = Tree::parse(SAMPLE).unwrap();
    let (mut statements, mut instructions) = (Vec::new(), Vec::new());
    for node in tree.statements() {
        match node.kind() {
            Kind::Opaque => statements.push(node.text()),
            Kind::Instruction(instruction) => instructions.push(instruction),
            _ => {}
        }
    }
    let starts = [".global .texref", ".global .u32 sums"];
    let lines = SAMPLE.lines().filter(|line| starts.iter().any(|start| line.starts_with(start)));
    assert_eq!(statements, lines.collect::<Vec<_>>());
    let [_, add, store, _] = instructions[..] else { panic!("{instructions:?}") };
    assert_eq!(add.operands[1..], [Operand::Name("%r2"), Operand::Opaque("(1 << 3) * 2")]);
    assert_eq!(store.operands, [Operand::Opaque("[%rd1+2*4]"), Operand::Name("%r1")]);
}

#[test]
fn a_line_of_the_preprocessor_needs_no_semicolon() {
    let tree = Tree::parse("#line 3 \"a.cu\"\nret;").unwrap();
    assert_eq!(tree.statements().map(Node::text).collect::<Vec<_>>(), ["#line 3 \"a.cu\"", "ret;"]);
}

#[test]
fn text_cut_anywhere_is_kept_whole_or_refused_for_its_braces() {
    let cuts = SAMPLE.char_indices().flat_map(|(at, _)| [&SAMPLE[..at], &SAMPLE[at..]]);
    for cut in cuts {
        match Tree::parse(cut) {
            Ok(tree) => assert_eq!(tree.to_string(), cut),
            Err(error) => assert!(error.message.contains("`}`"), "{error}"),
        }
    }
    let error = Tree::parse(".entry k()\n{ { ret; }").unwrap_err();
    assert_eq!(error.to_string(), "line 2: the text ends before the `}` that closes `.entry k()`");
}

#[test]
fn deep_blocks_take_no_stack() {
    let text = format!(".func f() {} ret; {}", "{".repeat(100_000), "}".repeat(100_000));
    assert_eq!(Tree::parse(&text).unwrap().to_string(), text);
}

#[test]
fn an_instruction_is_printed_with_every_form_of_operand() {
    let text = "@!p op.a::b.c \td|p, %tid.x, v+-4, !q, -1, 0f3F800000, 0d4000000000000000, \
                {a, _}, (b, c), [r], [r+-8], [16], [t, {x, y}], 1 << 2;";
    let tree = Tree::parse(text).unwrap();
    let Kind::Instruction(instruction) = tree.nodes[0].kind() else { panic!("{tree:?}") };
    assert_eq!(instruction.to_string(), text);
}

#[test]
fn a_register_has_the_type_of_its_innermost_declaration() {
    let mut tree = Tree::parse(
        ".func f(.reg .u16 a) {
            .reg .b64 %r<2>; .reg .v2 .b32 v; .local .b32 l;
            use a; use %r1; use %r2; use v; use l;
            { use %r1; .reg .f32 %r1; use %r1; use %r0; }
            { .reg .new_type %r<2>; use %r1; }
            use %r1;
        }",
    )
    .unwrap();
    let (function, mut read, mut rewritten) =
        (tree.definitions_mut().next().unwrap(), vec![], vec![]);
    function.for_each_instruction(|it, scope| read.push(scope.register_type(&it.operands[0])));
    function.rewrite(|it, scope| {
        rewritten.push(scope.register_type(&it.operands[0]));
        None
    });
    let [short, long, float] = [Type::U16, Type::B64, Type::F32].map(Some);
    assert_eq!(read, [short, long, None, None, None, long, float, long, None, long]);
    assert_eq!(rewritten, read);
}

#[test]
fn comments_survive_the_statements_beside_them() {
    let text = "// a\n.global .u32 x; // b\n.func f() {\n\t// c\n\tone; // d\n\tgone; // e\n}";
    let mut tree = Tree::parse(text).unwrap();
    tree.retain(|node| !matches!(node.kind(), Kind::Variables(_)));
    tree.definitions_mut().next().unwrap().rewrite(|old, _| {
        let two = Node::block(Type::B8, "t", vec![old.beside("two", &[], []).into()]);
        Some(if old.opcode == "one" { vec![old.clone().into(), two] } else { Vec::new() })
    });
    let body = "\n\t// c\n\tone;\n\t{ .reg .b8 t; two; } // d\n\t // e\n";
    assert_eq!(tree.to_string(), format!("// a\n // b\n.func f() {{{body}}}"));
}

#[test]
fn a_version_can_depend_on_a_declaration_or_on_opaque_text() {
    let needed = |text| Tree::parse(text).unwrap().needed_version(Target::from_name("sm_100")?);
    assert_eq!(needed(".func f() { ret; }"), None);
    assert_eq!(needed(".func f() { .reg .b64 d; st.bulk [d], d, 0; }"), Some(Version(8, 6)));
    assert_eq!(needed(".func f() { .reg .b32 r; { st.bulk [a], r, 0; } }"), Some(Version(9, 0)));
    assert_eq!(needed(".func f() { min.f32 a, b, c, 2.0 * 2.0; }"), Some(Version(8, 8)));
}
