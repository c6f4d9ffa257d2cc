use crate::client::LEAD;
use crate::config::Level;
use crate::finding::Finding;
use crate::plan::Text;
use crate::rules::{Check, Context, Rule};
use crate::words::code;

pub const RULE: Rule = Rule {
    id: "bad-name",
    level: Level::Error,
    summary: "a team or teammate name that the client refuses or reserves",
    docs: "\
A name has 1 to 64 letters, digits, `_` and `-`, and starts with a letter or digit. No teammate can be called `main`,
`team-lead`, `user` or `system`, which the client uses as addresses.",
    check: Check::Fixed(check),
};

const RESERVED: [&str; 4] = ["main", LEAD, "user", "system"];
const LONGEST: usize = 64;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let is_taken = |name: &str| team.teammate(name).is_some();
    let of_teammates = team.teammates.iter().filter_map(|teammate| {
        let name = &teammate.name;
        malformed(name, "teammate", is_taken).or_else(|| reserved(name)).map(|finding| finding.teammate(name))
    });
    malformed(&team.name, "team", |_| false).filter(|_| !team.name.is_empty()).into_iter().chain(of_teammates).collect()
}

fn malformed(name: &Text, what: &str, is_taken: impl Fn(&str) -> bool) -> Option<Finding> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if name.len() <= LONGEST && name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(is_allowed) {
        return None;
    }
    let finding = Finding::new(name.span, format!("{} cannot be the name of a {what}", code(&name.value)))
        .help(format!("use up to {LONGEST} letters, digits, `_` and `-`, and start with a letter or digit"));
    let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let corrected = words.join("-");
    let has_correction = name.is_ascii() && name.len() <= LONGEST && !words.is_empty() && !is_taken(&corrected);
    Some(if has_correction { finding.unsafe_fix(corrected) } else { finding })
}

fn reserved(name: &Text) -> Option<Finding> {
    RESERVED.iter().any(|reserved| name.eq_ignore_ascii_case(reserved)).then(|| {
        Finding::new(name.span, format!("the client reserves the name {}", code(&name.value)))
            .help("name the teammate after its work; the lead is set under `lead`, not under `teammates`")
    })
}
