"""The worktrees that Unstuck makes for agents: `shop.worktrees/NAME` beside `shop`."""
