"""What an editor does to a drawing: cards and their layout, copies, blocks and shorthand."""
