//! Pictures in a transcript, in each terminal's own way.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::gif::GifEncoder;
use image::{Delay, Frame, Rgba, RgbaImage};
use vt100::Color;

use crate::rig::keys::{ESCAPE, PAGE_DOWN, PAGE_UP};
use crate::rig::{Devbox, FAKE, Tab, Terminal, Text, eventually, found};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const FLAG: &str = "![The flag](~/.v-code-shots/flag.png)";
const KITTY: &str = "\x1bP>|kitty(0.41.1)\x1b\\\x1b[?62;c\x1b[6;20;10t";
const ITERM: &str = "\x1bP>|iTerm2 3.5.11\x1b\\\x1b[?64;4c";
const SIXEL: &str = "\x1bP>|foot(1.21.0)\x1b\\\x1b[?62;4;22c\x1b[6;20;10t";
const PLACEHOLDER: char = '\u{10EEEE}';

fn two_tone((width, height): (u32, u32), upper: [u8; 3], lower: [u8; 3]) -> RgbaImage {
    let opaque = |[r, g, b]: [u8; 3]| Rgba([r, g, b, 255]);
    RgbaImage::from_fn(width, height, |_, y| opaque(if y < height / 2 { upper } else { lower }))
}

/// With `flag.png`, which is red over blue.
fn devbox_with_flag(pixels: (u32, u32)) -> Devbox {
    let devbox = Devbox::with(&FAKE);
    fs::create_dir(devbox.path("~/.v-code-shots")).unwrap();
    two_tone(pixels, RED, BLUE).save(devbox.path("~/.v-code-shots/flag.png")).unwrap();
    devbox
}

fn say(devbox: &Devbox, tab: &Tab, reply: &str) {
    devbox.write("~/words", &serde_json::to_string(reply).unwrap());
    tab.send("please-say:words").reply();
}

/// A terminal that has given these answers about itself, and is then shown this reply.
fn shown<'a>(devbox: &'a Devbox, answers: &str, reply: &str) -> (Terminal<'a>, Tab<'a>) {
    let tab = devbox.new_tab("--title Talk");
    let terminal = devbox.attach("");
    terminal.sees("Message Claude").press(answers).press("ready").sees("ready");
    say(devbox, &tab, reply);
    (terminal, tab)
}

fn cells_on(terminal: &Terminal, [r, g, b]: [u8; 3]) -> usize {
    let screen = terminal.screen();
    let (rows, columns) = screen.size();
    let cells = (0..rows.get()).flat_map(|row| (0..columns.get()).map(move |column| (row, column)));
    cells.filter(|&(row, column)| screen.cell(row, column).unwrap().bgcolor() == Color::Rgb(r, g, b)).count()
}

/// Waits for this many sequences with this opening, and returns what follows it in each.
fn sequences(terminal: &Terminal, opening: &str, count: usize) -> Vec<String> {
    let body = |rest: &str| Some(rest[..rest.find(['\x1b', '\x07'])?].to_owned());
    let all = || terminal.received().split(opening).skip(1).filter_map(body).collect::<Vec<_>>();
    found(&format!("{count} of {opening:?}"), || Some(all()).filter(|all| all.len() >= count))
}

fn decoded(base64: &str) -> image::RgbImage {
    image::load_from_memory(&BASE64_STANDARD.decode(base64).unwrap()).unwrap().into_rgb8()
}

fn many_lines() -> String {
    (0..40).map(|number| format!("line {number}\n")).collect()
}

#[test]
fn half_blocks_show_each_pixel_and_scroll_away_without_a_trace() {
    let devbox = devbox_with_flag((20, 10));
    let (terminal, tab) = shown(&devbox, "", &format!("Before\n{FLAG}\nAfter"));
    eventually("the flag", || [RED, BLUE].map(|colour| cells_on(&terminal, colour)) == [40, 60]);
    assert_eq!(terminal.colours_of("▀"), (Color::Rgb(255, 0, 0), Color::Rgb(0, 0, 255)));
    let top = terminal.find("Before").1;
    assert_eq!(["▣ The flag", "▀", "After"].map(|text| terminal.find(text).1 - top), [1, 4, 7]);

    say(&devbox, &tab, &many_lines());
    terminal.sees("line 39");
    assert_eq!([RED, BLUE].map(|colour| cells_on(&terminal, colour)), [0, 0]);
    terminal.press(PAGE_UP).press(PAGE_UP).sees("▣ The flag");
    eventually("the flag again", || cells_on(&terminal, BLUE) == 60);
}

#[test]
fn a_picture_is_cut_at_the_top_of_its_pane() {
    let devbox = devbox_with_flag((20, 20));
    let (terminal, tab) = shown(&devbox, "", FLAG);
    eventually("the flag", || cells_on(&terminal, RED) == 100);
    for turn in 0.. {
        say(&devbox, &tab, &format!("Turn {turn}"));
        terminal.sees(&format!("Turn {turn}"));
        if !terminal.text().contains("The flag") && cells_on(&terminal, RED) < 100 {
            break;
        }
    }
    eventually("only its lower part", || cells_on(&terminal, RED) < 100 && cells_on(&terminal, BLUE) > 0);
    terminal.sees("Talk");
}

#[test]
fn a_popup_lies_over_a_picture_which_comes_back_after_it() {
    let devbox = devbox_with_flag((90, 36));
    let (terminal, _) = shown(&devbox, "", FLAG);
    let area = || cells_on(&terminal, RED) + cells_on(&terminal, BLUE);
    eventually("the flag", || area() == 90 * 18);
    terminal.prefixed("Y");
    eventually("a covered flag", || (1..90 * 18).contains(&area()));
    terminal.press(ESCAPE);
    eventually("the whole flag", || area() == 90 * 18);
}

#[test]
fn kitty_gets_a_picture_once_and_is_told_to_free_it() {
    let devbox = devbox_with_flag((200, 80));
    let (mut terminal, tab) = shown(&devbox, KITTY, FLAG);
    let upload = sequences(&terminal, "\x1b_Ga=T,", 1).remove(0);
    let (keys, data) = upload.split_once(';').unwrap();
    assert_eq!(keys, "U=1,f=100,i=1,c=20,r=4,q=2,m=0");
    let picture = decoded(data);
    assert_eq!((picture.dimensions(), picture[(0, 0)].0, picture[(199, 79)].0), ((200, 80), RED, BLUE));
    let placeholders = |terminal: &Terminal| terminal.text().matches(PLACEHOLDER).count();
    eventually("placeholders", || placeholders(&terminal) == 80);
    assert_eq!(terminal.colours_of("\u{10EEEE}\u{310}\u{305}").0, Color::Rgb(0, 0, 1));

    say(&devbox, &tab, &many_lines());
    assert_eq!(placeholders(terminal.sees("line 39")), 0);
    terminal.press(PAGE_UP).press(PAGE_UP);
    eventually("placeholders again", || placeholders(&terminal) == 80);
    terminal.prefixed("d");
    terminal.exits(0).received().has("\x1b_Ga=d,d=I,i=1,q=2\x1b\\");
    assert_eq!(sequences(&terminal, "\x1b_Ga=T,", 1).len(), 1);
}

#[test]
fn iterm_gets_a_png_for_each_row() {
    let devbox = devbox_with_flag((200, 80));
    let (terminal, _) = shown(&devbox, ITERM, FLAG);
    let colour = |row: &String| {
        let (keys, data) = row.split_once(':').unwrap();
        keys.to_owned().has("inline=1;").has(";width=20;height=1;");
        decoded(data)[(199, 19)].0
    };
    let rows = sequences(&terminal, "\x1b]1337;File=", 4);
    assert_eq!(rows.iter().map(colour).collect::<Vec<_>>(), [RED, RED, BLUE, BLUE]);
}

#[test]
fn sixels_fill_their_cells_exactly_and_are_not_sent_again_for_a_key() {
    let devbox = devbox_with_flag((200, 80));
    let (terminal, _) = shown(&devbox, SIXEL, FLAG);
    let rows = sequences(&terminal, "\x1bP9;1;0q", 4);
    rows[0].has("\"1;1;200;20#0;2;100;0;0#");
    rows[3].has("\"1;1;200;20#0;2;0;0;100#");
    terminal.press(" steady").sees("ready steady");
    assert_eq!(sequences(&terminal, "\x1bP9;1;0q", 4).len(), 4);
}

#[test]
fn a_keys_echo_does_not_wait_for_the_rest_of_a_picture() {
    let devbox = devbox_with_flag((1, 1));
    let mut random = fastrand::Rng::with_seed(7);
    let noise = RgbaImage::from_fn(600, 300, |_, _| Rgba([random.u8(..), random.u8(..), random.u8(..), 255]));
    noise.save(devbox.path("~/.v-code-shots/flag.png")).unwrap();
    // It answers one status query and then no more, as if the link were still busy.
    let (terminal, _) = shown(&devbox, &format!("{KITTY}\x1b[0n"), FLAG);
    sequences(&terminal, "\x1b_Ga=T,", 1);
    terminal.press("!").sees("ready!");
    eventually("the last chunk", || terminal.press("\x1b[0n").received().contains("q=2,m=0;"));
    let received = terminal.received();
    assert!(received.rfind('!') < received.find("q=2,m=0;"));
}

#[test]
fn a_gif_plays_only_while_it_is_in_sight() {
    let devbox = devbox_with_flag((1, 1));
    let frame = |colour| {
        Frame::from_parts(two_tone((20, 10), colour, colour), 0, 0, Delay::from_numer_denom_ms(50, 1))
    };
    let file = File::create(devbox.path("~/.v-code-shots/blink.gif")).unwrap();
    GifEncoder::new(file).encode_frames([RED, BLUE].map(frame)).unwrap();
    let (terminal, tab) = shown(&devbox, "", "![](~/.v-code-shots/blink.gif)");
    for colour in [RED, BLUE, RED] {
        eventually("the next frame", || cells_on(&terminal, colour) == 100);
    }
    say(&devbox, &tab, &many_lines());
    let hidden_from = terminal.sees("line 39").received().len();
    say(&devbox, &tab, "Later");
    terminal.sees("Later").received().split_off(hidden_from).lacks("48;2;255;0;0").lacks("48;2;0;0;255");
    terminal.press(PAGE_UP).press(PAGE_UP);
    eventually("it to play again", || cells_on(&terminal, BLUE) == 100);
    terminal.press(PAGE_DOWN).loses("blink.gif");
}

#[test]
fn a_name_that_is_used_again_shows_the_new_picture() {
    let devbox = devbox_with_flag((20, 4));
    let (terminal, tab) = shown(&devbox, "", FLAG);
    eventually("the flag", || cells_on(&terminal, RED) == 20);
    let path = devbox.path("~/.v-code-shots/flag.png");
    two_tone((20, 4), BLUE, BLUE).save(&path).unwrap();
    say(&devbox, &tab, &format!("![Again](file://{})", path.display()));
    eventually("both", || [RED, BLUE].map(|colour| cells_on(&terminal, colour)) == [20, 60]);
}

#[test]
fn without_colour_a_picture_is_its_caption() {
    let mut devbox = devbox_with_flag((20, 10));
    devbox.set_env("NO_COLOR", "1");
    // The faulty one shows when both have been measured.
    let (terminal, _) = shown(&devbox, KITTY, &format!("{FLAG}\n![](/gone.png)"));
    assert_eq!(terminal.find("✗ gone.png").1, terminal.find("▣ The flag").1 + 1);
    terminal.received().lacks("\x1b_G");
}

#[test]
fn a_file_that_cannot_be_shown_is_one_line_with_the_cause() {
    let devbox = devbox_with_flag((200, 80));
    let shot = |name: &str| devbox.path(&format!("~/.v-code-shots/{name}"));
    let flag = fs::read(shot("flag.png")).unwrap();
    fs::write(devbox.path("elsewhere.png"), &flag).unwrap();
    symlink(devbox.path("elsewhere.png"), shot("link.png")).unwrap();
    fs::write(shot("cut.png"), &flag[..flag.len() / 2]).unwrap();
    fs::write(shot("words.png"), "hello").unwrap();
    fs::write(
        shot("vast.gif"),
        b"GIF89a\xff\xff\xff\xff\x80\0\0\0\0\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;",
    )
    .unwrap();
    File::create(shot("heavy.png")).unwrap().set_len(1 << 30).unwrap();
    rustix::fs::mkfifoat(rustix::fs::CWD, shot("pipe.png"), 0o600.into()).unwrap();
    let causes = [
        ("gone.png", "there is no such file"),
        ("link.png", "it is outside ~/.v-code-shots/"),
        ("../site/elsewhere.png", "it is outside"),
        ("cut.png", "it is not a whole PNG"),
        ("words.png", "it is not a whole PNG"),
        ("vast.gif", "it is too large"),
        ("heavy.png", "it is too large"),
        ("pipe.png", "it is not a regular file"),
    ];
    let reply = causes.map(|(name, _)| format!("![x](~/.v-code-shots/{name})\n")).concat();
    let (terminal, _) = shown(&devbox, "", &reply);
    for (name, cause) in causes {
        terminal.sees(&format!("✗ {}: {cause}", name.rsplit('/').next().unwrap()));
    }
}

#[test]
fn a_click_on_a_previews_link_or_a_video_asks_to_open_it() {
    let devbox = devbox_with_flag((1, 1));
    devbox.write("~/.v-code-shots/demo.mp4", "");
    let reply = "- Here is [the page](vcode://preview/4321/) now\n\n![](~/.v-code-shots/demo.mp4)";
    let (terminal, _) = shown(&devbox, "", reply);
    let refusal = devbox.vcode("preview open 4321").refused();
    terminal.click("the page").sees(refusal.trim_start_matches("vcode: ").get(..24).unwrap());
    let video = terminal.press("x").find("▶ demo.mp4");
    fs::remove_file(devbox.path("~/.v-code-shots/demo.mp4")).unwrap();
    terminal.click_at(video).sees("there is no such file");
}

#[test]
fn a_proof_shows_its_checks_and_shots_and_opens_to_its_diff() {
    let devbox = devbox_with_flag((20, 4));
    devbox.add_tools(&["git"]);
    let tab = devbox.new_tab("--title Talk");
    let printed = tab
        .obeys(
            "git -c user.name=a -c user.email=a@b commit -q --allow-empty -m first; echo novelty > new.txt
            v-code proof --base main --shot ~/.v-code-shots/flag.png --check 'make test: ok'",
        )
        .printed();
    printed.has("not seen");
    let terminal = devbox.attach("");
    terminal.sees("Proof  ").sees("? make test: ok [not seen]").sees("new.txt  +1").sees("▣ Shot 1");
    eventually("the shot", || cells_on(&terminal, RED) == 20);
    terminal.text().lacks("+novelty");
    terminal.click("review the diff");
    eventually("the diff", || terminal.press(PAGE_DOWN).text().contains("│ +novelty"));
}

#[test]
fn the_agent_is_told_of_a_picture_that_cannot_be_shown_with_its_next_message_alone() {
    let devbox = devbox_with_flag((8, 8));
    let tab = devbox.new_tab("");
    say(&devbox, &tab, "![](~/.v-code-shots/flag.png)\n\n![](~/.v-code-shots/gone.png)");
    tab.send("next").send("last").reply();
    let heard = devbox.read("heard").unwrap();
    let [.., next, last] = heard.lines().collect::<Vec<_>>()[..] else { panic!("{heard}") };
    assert!(
        next.contains("gone.png cannot be shown: there is no such file") && !next.contains("flag"),
        "{next}"
    );
    assert!(!last.contains("gone.png"), "{last}");
}

#[test]
fn a_picture_and_a_video_open_from_the_menu_of_previews() {
    let devbox = devbox_with_flag((8, 8));
    devbox.write("~/.v-code-shots/a film.mp4", "frames");
    let (terminal, _tab) =
        shown(&devbox, "", "![Flag](~/.v-code-shots/flag.png)\n\n![Film](~/.v-code-shots/a%20film.mp4)");
    for (label, kind) in [("Film", "video/mp4"), ("Flag", "image/png")] {
        terminal.resize((140, 44)).prefixed("v").sees("Open a preview").enter(label).sees("Works once");
        let text = terminal.text();
        let url = text.split_whitespace().find(|word| word.starts_with("http://")).unwrap();
        let mut browser = crate::previews::web::Browser::at(url);
        let head = browser.enter();
        let mut connection = browser.connect();
        connection.say(&browser.head(&format!("HEAD {head}"), ""));
        let mut fields = std::iter::repeat_with(|| connection.line()).take_while(|line| line.len() > 2);
        assert!(fields.any(|field| field.contains(kind)));
        terminal.press(crate::rig::keys::ESCAPE).loses("Works once");
    }
}

#[test]
fn the_switchers_preview_gives_a_pictures_room_to_words() {
    let devbox = devbox_with_flag((900, 900));
    let (terminal, _) = shown(&devbox, "", &format!("Earlier words\n\n{FLAG}"));
    eventually("the picture", || cells_on(&terminal, BLUE) > 0);
    terminal.prefixed("c").sees("sh>").loses("The flag");
    terminal.prefixed("w").press("Talk").sees("The flag").sees("Earlier words");
}
