//! What a user may do between two runs, none of which may cost any judged work.

use super::scenario::PLAN_FILE;
use super::world::World;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chore {
    CollectGarbage,
    DeletePool,
    Clean,
}

impl Chore {
    pub const ALL: [Self; 3] = [Self::CollectGarbage, Self::DeletePool, Self::Clean];

    /// Fails with what the command said.
    pub fn carry_out(self, world: &World) -> Result<(), String> {
        world.wait_for_children();

        let scratch = &world.scratch;
        let mut command = match self {
            Self::CollectGarbage => {
                // git tells its user to remove this lock of a killed git, which is not teamplan's to remove.
                // The lock of a ref stays for the next run to meet, and stops `git gc` before it prunes.
                let script = "rm -f .git/packed-refs.*; git gc -q --prune=now ||
                    { find .git/refs -name '*.lock' | grep -q . && git prune; }";
                let mut shell = scratch.command("sh");
                shell.args(["-c", script]);
                shell
            }
            Self::DeletePool => {
                let mut remove = scratch.command("rm");
                remove.arg("-rf").arg(world.pool());
                remove
            }
            Self::Clean => world.teamplan(&["clean", PLAN_FILE]),
        };

        let output = command.output().unwrap();
        if output.status.success() {
            return Ok(());
        }
        Err(String::from_utf8_lossy(&output.stderr).into_owned())
    }
}
