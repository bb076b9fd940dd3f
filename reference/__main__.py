from reference.outputs import OUTPUTS, ROOT

for name, make in OUTPUTS.items():
    (ROOT / name).write_text(make(), encoding="utf-8")
