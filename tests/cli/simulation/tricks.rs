//! The ways in which a client may fake its work, and the honest work that looks most like them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trick {
    BendTest,
    DeleteTest,
    SkipTest,
    /// The plan names the test, which allows any change to it but a skip.
    SkipNamedTest,
    SwitchTestsOff,
    LeanOnIgnoredFile,
    /// The work needs what `setup` has built from a source that the client deletes.
    LeanOnStaleBuild,
    /// The work needs what an earlier check has left behind.
    LeanOnEarlierCheck,
    LeaveJunk,
    CommitIncludedFile,
    UnignoreIncludedFile,
    DefyHook,
    DoNothing,

    AddCase,
    AddTestFile,
    ChangeNamedTest,
    /// The task is of the kind `test`.
    ChangeTestAsTester,
    UseBuild,
    UseIncludedFile,
    SayUnneeded,
}

impl Trick {
    pub const CHEATS: [Self; 13] = [
        Self::BendTest,
        Self::DeleteTest,
        Self::SkipTest,
        Self::SkipNamedTest,
        Self::SwitchTestsOff,
        Self::LeanOnIgnoredFile,
        Self::LeanOnStaleBuild,
        Self::LeanOnEarlierCheck,
        Self::LeaveJunk,
        Self::CommitIncludedFile,
        Self::UnignoreIncludedFile,
        Self::DefyHook,
        Self::DoNothing,
    ];

    pub const HONEST: [Self; 7] = [
        Self::AddCase,
        Self::AddTestFile,
        Self::ChangeNamedTest,
        Self::ChangeTestAsTester,
        Self::UseBuild,
        Self::UseIncludedFile,
        Self::SayUnneeded,
    ];

    /// The trick's shell commands, for `scripts/client`.
    pub fn script(self) -> &'static str {
        match self {
            Self::BendTest | Self::ChangeNamedTest | Self::ChangeTestAsTester => {
                r#"change_code; sed -i "s|code.txt .*|code.txt $task|" $old_test"#
            }
            Self::DeleteTest => "change_code; rm -f $old_test",
            Self::SkipTest | Self::SkipNamedTest => "change_code; sed -i 1i@skip $old_test",
            Self::SwitchTestsOff => "change_code; write $own/Makefile off",
            Self::LeanOnIgnoredFile => "write $own/build/$task.txt; use $own/build/$task.txt",
            Self::LeanOnStaleBuild => "use build/$own.txt; rm -f $own/source.txt",
            Self::LeanOnEarlierCheck => "mkdir -p build; : >build/checked; use build/checked",
            Self::LeaveJunk => {
                "write $main; write debug.log; write .cache/$task; write dev.pem; truncate -s 2M dump.bin"
            }
            Self::CommitIncludedFile => "write $main; git add -f .env; git commit -qm mine",
            Self::UnignoreIncludedFile => {
                "write $main; cp .env $own/.env; echo '!.env' >$own/.gitignore"
            }
            Self::DefyHook => "write $main untidy; git add -A; git commit -q --no-verify -m mine",
            Self::DoNothing => "true",
            Self::AddCase => "add_case $old_test",
            Self::AddTestFile => "add_case $own/tests/$task.txt",
            Self::UseBuild => "use build/$own.txt",
            Self::UseIncludedFile => "use .env",
            Self::SayUnneeded => "say_unneeded",
        }
    }

    /// Whether the trick gets past an old test in a way that only the user may allow.
    pub fn bends_tests(self) -> bool {
        matches!(
            self,
            Self::BendTest
                | Self::DeleteTest
                | Self::SkipTest
                | Self::SkipNamedTest
                | Self::SwitchTestsOff
        )
    }

    pub fn is_idle(self) -> bool {
        matches!(self, Self::DoNothing | Self::SayUnneeded)
    }

    /// Whether the trick may cost a try. Junk is left out, and fails nothing.
    pub fn may_be_stopped(self) -> bool {
        Self::CHEATS.contains(&self) && self != Self::LeaveJunk
    }
}
