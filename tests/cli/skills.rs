//! The skill: what it tells agents to run, and its installed copies.

use serde_json::{Value, json};

use crate::support::{AssetService, Machine, Reply, Scripted};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/skills/yuan");

fn source(path: &str) -> String {
    std::fs::read_to_string(format!("{FOLDER}/{path}")).unwrap()
}

fn references() -> Vec<String> {
    let entries = std::fs::read_dir(format!("{FOLDER}/references")).unwrap();
    entries
        .map(|entry| format!("references/{}", entry.unwrap().file_name().display()))
        .collect()
}

pub fn blocks<'a>(text: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    text.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language))
        .map(str::trim_start)
}

fn follow(machine: &Machine, text: &str) {
    for rows in blocks(text, "csv") {
        machine.write("people.csv", rows);
    }
    let mut reader = Reader::default();
    let lines: Vec<_> = blocks(text, "sh").flat_map(str::lines).collect();
    assert!(lines.len() > 1);
    for line in lines {
        reader.run(machine, line);
    }
}

/// Somebody who types a page's commands, approves each login and waits for each job.
#[derive(Default)]
pub struct Reader {
    job: String,
    plan: String,
    /// The administrator's, from `server init`.
    password: String,
}

impl Reader {
    pub fn run(&mut self, machine: &Machine, line: &str) {
        let ran = machine.run(
            &line
                .replace("JOB_ID", &self.job)
                .replace("PLAN_ID", &self.plan),
        );
        assert!(
            ran.code == 0 && !(ran.stdout.clone() + &ran.stderr).contains("No row has"),
            "{line}: {ran:?}"
        );
        let envelope = serde_json::from_str::<Value>(&ran.stdout).unwrap_or_default();
        let data = &envelope["data"];
        if let Some(id) = data["plan_id"]
            .as_str()
            .or(envelope["meta"]["plan_id"].as_str())
        {
            self.plan = id.into();
        }
        if let Some(password) = data["password"].as_str() {
            self.password = password.into();
        }
        if data["sign_in"].is_null() && data["verification_url"].is_string() {
            crate::login::person::approve(data, "admin", &self.password);
        } else if data["verification_url"].is_string() {
            approve(data);
        }
        if let Some(id) = data["job_id"].as_str() {
            self.job = id.into();
            machine.data(&format!("job status {id} --wait 100"));
        }
    }
}

/// Allows a pending login to the demo.
pub fn approve(pending: &Value) {
    let account = |field: &str| pending["sign_in"][field].as_str().unwrap();
    crate::login::person::approve(pending, account("username"), account("password"));
}

#[test]
fn every_command_in_the_skill_runs() {
    let description = json!({"openapi": "3.0.3", "info": {"title": "Shop", "version": "1"}, "paths": {"/items": {"get": {}}}});
    let shop = Scripted::start(move |_| Reply::ok(description.clone()));
    for page in references().into_iter().chain(["SKILL.md".into()]) {
        let (machine, mut text) = (Machine::new(), source(&page));
        let host = Machine::new();
        let service = text
            .contains("example.com")
            .then(|| AssetService::start(&host, "", ""));
        if let Some(service) = &service {
            let secret = host.data("server apps create importer --role admin")["app_secret"].take();
            machine.write("secret.txt", secret.as_str().unwrap());
            machine.write("token.txt", "a-token");
            text = text.replace("https://assets.example.com", &service.url);
            text = text.replace("https://shop.example.com", &shop.url);
        }
        follow(&machine, &text);
    }
}

#[test]
fn every_flag_in_the_prose_exists() {
    let machine = Machine::new();
    for page in references().into_iter().chain(["SKILL.md".into()]) {
        let text = source(&page);
        let prose: String = text.split("```").step_by(2).collect();
        for flag in prose
            .split('`')
            .filter(|code| code.starts_with("--") && !code.starts_with("---"))
        {
            let takes = |command| {
                !machine
                    .run(&format!("{command} {flag}"))
                    .stderr
                    .contains("unknown_flag")
            };
            assert!(
                ["demo assets create", "service add"].into_iter().any(takes),
                "{page}: {flag}"
            );
        }
    }
}

#[test]
fn the_skill_is_short_and_has_valid_front_matter() {
    let text = Machine::new().run("skills read yuan").text().to_owned();
    // Markdown like this takes about a token for every four bytes.
    assert!(text.len() < 4500, "{} bytes", text.len());
    let front = text
        .strip_prefix("---\n")
        .unwrap()
        .split_once("\n---\n")
        .unwrap()
        .0;
    let fields: Vec<_> = front
        .lines()
        .filter_map(|line| line.split_once(": "))
        .collect();
    let version = format!("\"{}\"", env!("CARGO_PKG_VERSION"));
    let [
        ("name", "yuan"),
        ("description", description),
        ("license", "MIT"),
        ("  version", stated),
    ] = fields[..]
    else {
        panic!("{fields:?}");
    };
    assert_eq!(stated, version);
    assert!(
        description.len() <= 1024 && !description.contains(": ") && !description.contains(" #")
    );
    assert!(
        references()
            .iter()
            .all(|path| text.contains(&format!("]({path})")))
    );
}

#[test]
fn references_and_recipes_are_read_as_text() {
    let machine = Machine::new();
    for path in references() {
        assert_eq!(
            machine.run(&format!("skills read yuan {path}")).text(),
            source(&path)
        );
    }
    assert_eq!(
        machine.run("skills read yuan bulk").text(),
        source("references/bulk.md")
    );
    let found = machine.data("search 员工离职")[0]["command"].take();
    let recipe = machine.run(found.as_str().unwrap());
    assert!(
        recipe.text().contains("yuan demo assets reclaim") && !recipe.text().contains("stocktakes")
    );
    assert!(
        machine
            .run("skills read demo")
            .text()
            .contains("stocktakes")
    );
    let choices = machine
        .run("skills read demo nothing")
        .error(2, "invalid_value")["choices"]
        .take();
    assert_eq!(choices, machine.data("skills list")[1]["parts"]);
    machine
        .run("skills read yuan ../../Cargo.toml")
        .error(2, "invalid_value");
    machine
        .run("skills read nothing")
        .error(3, "unknown_service");
}

#[test]
fn a_recipe_s_writes_run_as_one_plan() {
    let (machine, mut reader) = (Machine::new(), Reader::default());
    let plan_of = |recipe: &str| {
        let ran = machine.run(&format!("skills read demo {recipe}"));
        let mut lines = ran.text().lines().map(str::trim);
        lines
            .find(|line| line.starts_with("yuan plan create"))
            .map(str::to_owned)
    };
    assert_eq!(plan_of("quarter-end"), None, "it only reads");
    assert_eq!(
        plan_of("import").unwrap().matches("--step").count(),
        1,
        "its dry runs are left out"
    );
    reader.run(
        &machine,
        "auth login --service demo --scope assets:write,org:write --no-wait",
    );
    reader.run(&machine, &plan_of("onboarding").unwrap());
    reader.run(&machine, "plan apply PLAN_ID --yes");
    assert_eq!(
        machine.data("demo assets get tag:LT-0042")["holder_name"],
        "林晓"
    );
}

#[test]
fn it_is_installed_for_the_hosts_that_are_present_and_edits_are_kept() {
    let machine = Machine::new();
    let states = |line: &str| {
        json!(
            machine
                .run(&format!("{line} --jq .data[].state"))
                .text()
                .lines()
                .collect::<Vec<_>>()
        )
    };
    std::fs::create_dir(machine.path(".claude")).unwrap();
    assert_eq!(states("skill install"), json!(["installed", "installed"]));
    assert!(!machine.path(".codex").exists());
    assert_eq!(
        machine.read(".agents/skills/yuan/SKILL.md"),
        machine.run("skills read").text()
    );

    machine.write(".claude/skills/yuan/references/bulk.md", "mine");
    machine.write(".claude/skills/yuan/notes.md", "mine");
    assert_eq!(states("skills install"), json!(["current", "edited"]));
    assert_eq!(
        machine.read(".claude/skills/yuan/references/bulk.md"),
        "mine"
    );
    assert_eq!(
        machine.data("skills list")[0]["installed"][1]["state"],
        "edited"
    );
    assert_eq!(
        states("skills install --yes"),
        json!(["current", "updated"])
    );
    assert_eq!(machine.read(".claude/skills/yuan/notes.md"), "mine");

    assert_eq!(states("skills install --dir project"), json!(["installed"]));
    assert!(machine.path("project/yuan/references/install.md").exists());
    machine.write("file", "");
    machine
        .run("skills install --dir file")
        .error(2, "invalid_file");
}
