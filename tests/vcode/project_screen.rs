//! Making, changing and removing projects from the project menu.

use crate::rig::Devbox;
use crate::rig::keys::{CTRL_W, ENTER, ESCAPE, TAB};

#[test]
fn a_project_is_made_renamed_and_given_folders() {
    let devbox = Devbox::new();
    devbox.write("~/shop/index.html", "");
    devbox.write("~/assets/logo.svg", "");
    let terminal = devbox.attach("");
    terminal.prefixed("g").click("New project…").sees("The folder").press("sh").press(TAB).sees("~/shop/");
    terminal.press(ENTER).sees("shop ▾").prefixed("g").click("Edit this project…").click("Rename…");
    terminal.sees("The project's name").press(CTRL_W).enter("Store").sees("Store ▾");
    terminal.click("Add a folder…").sees("The folder").enter("assets").sees("Take out ~/assets");
    terminal.click("Take out ~/shop").loses("Take out").press(ESCAPE);
    let projects = devbox.json("project list");
    let store = projects.as_array().unwrap().iter().find(|project| project["name"] == "Store").unwrap();
    assert_eq!(store["folders"], serde_json::json!([devbox.path("~/assets")]));
}

#[test]
fn a_folder_that_is_refused_stays_to_be_mended() {
    let devbox = Devbox::new();
    devbox.write("~/shop/index.html", "");
    let terminal = devbox.attach("");
    terminal.prefixed("g").click("New project…").sees("The folder").enter("sho").sees("/home/sho");
    terminal.sees("│ ~/sho").enter("p").sees("shop ▾");
}

#[test]
fn every_view_of_a_removed_project_falls_back_to_worktop() {
    let devbox = Devbox::new();
    let (other, terminal) = (devbox.attach(""), devbox.attach(""));
    terminal.sees("site ▾").prefixed("g").click("Edit this project…").click("Remove the project…");
    terminal.sees("Its files stay").press("y").sees("Worktop ▾");
    other.sees("Worktop ▾");
    assert!(devbox.read(".git/HEAD").is_some());
}
