"""Where items come from: suite files, families, users' packs and public sets."""
