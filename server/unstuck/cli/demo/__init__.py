"""The parts of `unstuck demo`: a stand-in agent, the story, and two ways to show it."""
