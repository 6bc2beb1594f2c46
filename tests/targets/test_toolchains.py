import pytest

from cascadec_codegen import targets
from cascadec_codegen.targets import TARGETS
from cascadec_core.errors import CascadecError
from support.programs import need


@pytest.fixture
def m0():
    if not targets.is_available(TARGETS["cortex-m0"]):
        pytest.skip("no compiler or emulator for cortex-m0")
    return TARGETS["cortex-m0"]


@pytest.fixture
def source(tmp_path):
    def write(text):
        path = tmp_path / "main.c"
        path.write_text(text)
        return path

    return write


def test_unknown_target_lists_the_known():
    assert targets.find_target("rv32imc") is TARGETS["rv32imc"]
    with pytest.raises(CascadecError, match=r"'z80'.*cortex-m4"):
        targets.find_target("z80")


def test_missing_tools_say_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not targets.is_available(TARGETS["cortex-m4"])
    with pytest.raises(CascadecError, match="apt install gcc-arm-none-eabi"):
        targets.find_compiler(TARGETS["cortex-m4"])
    with pytest.raises(CascadecError, match="apt install qemu-system-misc"):
        targets.find_emulator(TARGETS["rv32imc"])


def test_cc_chooses_the_host_compiler(monkeypatch):
    need("gcc")
    monkeypatch.setenv("CC", "env 'A=my cc' gcc -g")
    assert targets.find_compiler(TARGETS["host"]) == ["env", "A=my cc", "gcc", "-g"]
    for bad in "no-such-compiler", "'cc", "false":
        monkeypatch.setenv("CC", bad)
        with pytest.raises(CascadecError, match=r"\$CC"):
            targets.find_compiler(TARGETS["portable"])


def test_a_warning_stops_the_build(m0, source, tmp_path):
    with pytest.raises(CascadecError, match="unused variable"):
        targets.build_firmware(
            m0, [source("int main(void) { int x; return 0; }")], [], {}, tmp_path
        )


def test_sizes_follow_tables_and_statics(m0, source, tmp_path):
    main = source("""
        #include "board.h"
        const char table[N] = {1}, unused[N] = {1};
        char buffer[2 * N];
        int main(void) { board_write(table, 1); board_write(buffer, 1); return 0; }
    """)
    small, large = (
        targets.section_sizes(m0, targets.build_firmware(m0, [main], [], {"N": n}, tmp_path))
        for n in (64, 1088)
    )
    assert (large.flash - small.flash, large.ram - small.ram) == (1024, 2048)


def test_undefined_symbols_reveal_floating_point(m0, source, tmp_path):
    main = source("float square(float x) { return x * x; }")
    compiled = targets.build_object(m0, main, [], {}, tmp_path)
    assert targets.undefined_symbols(m0, compiled) == {"__aeabi_fmul"}


def test_the_board_supplies_the_memory_functions(m0, source, tmp_path):
    main = source("""
        #include "board.h"
        int main(void) {
            char text[8];
            __builtin_memset(text, '.', board_read(text, 8));
            __builtin_memcpy(text, "abcd", board_read(text + 4, 0) + 4);
            __builtin_memmove(text + 1, text, board_read(text, 0) + 4);
            __builtin_memmove(text, text + 2, board_read(text, 0) + 4);
            board_write(text, 8);
            return 0;
        }
    """)
    elf = targets.build_firmware(m0, [main], [], {}, tmp_path)
    assert targets.run_firmware(m0, elf, bytes(8)) == b"bcd.d..."
