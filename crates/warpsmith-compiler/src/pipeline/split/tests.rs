use super::Source;

const MODULE: &str = r#"target triple = "nvptx64-nvidia-cuda"

@anon.7 = private unnamed_addr constant [9 x i8] c"@count !3"
@count = internal global i32 0
@"odd name" = internal constant ptr @anon.7

; Function Attrs: nounwind
define void @counting() #0 !dbg !3 {
  store i32 1, ptr @count
  ret void
}

define ptr @reading() #1 !dbg !4 {
  ret ptr @"odd name", !srcloc !6
}

attributes #0 = { nounwind }
attributes #1 = { cold }

!llvm.dbg.cu = !{!5}
!3 = distinct !DISubprogram(name: "counting", unit: !5)
!4 = distinct !DISubprogram(name: "reading", unit: !5)
!5 = distinct !DICompileUnit(file: !6)
!6 = !DIFile(filename: "a", checksumkind: CSK_MD5, checksum: "0")
"#;

#[test]
fn a_slice_holds_what_it_reaches_numbered_anew() {
    let expected = r#"target triple = "nvptx64-nvidia-cuda"
define ptr @reading() #2 !dbg !3 {
  ret ptr @"odd name"
}
attributes #2 = { cold }
!3 = distinct !DISubprogram(name: "reading", unit: !5)
@"odd name" = internal constant ptr @constant.6
!5 = distinct !DICompileUnit(file: !7)
@constant.6 = private unnamed_addr constant [9 x i8] c"@count !3"
!7 = !DIFile(filename: "a")
!llvm.dbg.cu = !{!5}
"#;
    assert_eq!(Source::new(MODULE, true).slice(["reading"], &[].into()).text, expected);
}

#[test]
fn a_mutable_variable_is_state() {
    let source = Source::new(MODULE, true);
    assert_eq!(
        ["counting", "reading"].map(|it| source.slice([it], &[].into()).has_state),
        [true, false]
    );
}

/// A kernel whose subprogram, instruction and `Location` are on the lines that follow `first`.
fn with_lines(first: u8) -> String {
    let [start, code] = [first + 1, first + 2];
    format!(
        r#"@file = private unnamed_addr constant [5 x i8] c"a.rs\00", align 1
@at = private unnamed_addr constant <{{ ptr, [16 x i8] }}> <{{ ptr @file, [16 x i8] c"\04\00\00\00\00\00\00\00\{code:02X}\00\00\00\\\00\00\00" }}>, align 8
define ptr @kernel() !dbg !1 {{
  ret ptr @at, !dbg !2
}}
!1 = distinct !DISubprogram(name: "f<\22, line: 1\22>", file: !3, line: {start}, scopeLine: {start})
!2 = !DILocation(line: {code}, column: 92, scope: !1)
!3 = !DIFile(filename: "a.rs")
"#
    )
}

#[test]
fn moved_lines_change_the_positions_and_not_the_text() {
    let [early, late] =
        [0, 100].map(|first| Source::new(&with_lines(first), true).slice(["kernel"], &[].into()));
    assert_eq!(early.text, late.text);
    assert!(late.text.contains(r#""f<\22, line: 1\22>""#), "{}", late.text);
    let (_, rest) = late.text.split_once("!DILocation(line: ").unwrap();
    let stand_in = rest.split(',').next().unwrap().parse().unwrap();
    assert_eq!([&early, &late].map(|it| it.positions.line(stand_in)), [2, 102]);
    assert_eq!(late.positions.place(0), Some(92 << 32 | 102));
}
