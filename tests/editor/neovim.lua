-- Neovim shows a finding in the right place, applies its fix, and follows a name.

---@param what string
---@param condition fun(): boolean
local function wait_for(what, condition)
  assert(vim.wait(60000, condition), "waited a minute for " .. what .. ": " .. vim.inspect(vim.diagnostic.get(0)))
end

local plan = {
  "team_name: login",
  "teammates:",
  "  - {name: api, prompt: Café 😀, exclusive_write: [src/**]} # ours",
  "  - {name: qa, prompt: Thé 😀😀, exclusive_write: [src/tests/**]}",
  "tasks:",
  "  - {id: build, subject: Build it, owner: api}",
  "  - {id: test, subject: Test it, owner: qa}",
}
vim.fn.writefile(plan, "login.team.yaml")
vim.cmd.edit("login.team.yaml")

wait_for("a finding", function() return #vim.diagnostic.get(0) == 1 end)
local finding = vim.diagnostic.get(0)[1]
assert(finding.code == "write-overlap", finding.message)
assert(plan[finding.lnum + 1]:sub(finding.col + 1, finding.end_col) == "src/tests/**", vim.inspect(finding))

vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
vim.lsp.buf.code_action({ apply = true })
wait_for("the finding to go", function() return #vim.diagnostic.get(0) == 0 end)
local mended = '  - {name: api, prompt: Café 😀, exclusive_write: [src/**, "!src/tests/**"]} # ours'
assert(vim.fn.getline(3) == mended, vim.fn.getline(3))

vim.api.nvim_win_set_cursor(0, { 7, (plan[7]:find("qa")) })
vim.lsp.buf.definition()
wait_for("the jump to qa", function() return vim.deep_equal(vim.api.nvim_win_get_cursor(0), { 4, 11 }) end)

vim.api.nvim_buf_set_lines(0, -1, -1, true, { "  - {id: docs, blocked_by: [" })
wait_for("a finding about the unsaved line", function() return #vim.diagnostic.get(0) == 1 end)
assert(vim.diagnostic.get(0)[1].code == "yaml-syntax")
print("Neovim showed the finding and applied its fix\n")
