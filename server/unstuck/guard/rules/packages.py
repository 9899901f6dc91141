"""Package managers, where they publish or reach outside the project."""

from unstuck.guard.call import Call, Rule
from unstuck.guard.rules.usages import Usages

_NODE = "npm|pnpm|yarn|bun"

HELD = {
    "publishes a package, or changes a published one": f"""
        {_NODE} publish|pub|unpublish|deprecate|login|adduser|logout
        npm|yarn owner|dist-tag|access|team|tag add|rm|remove|set|grant|revoke|public|restricted
        yarn npm publish
        cargo publish|yank|owner|login|release
        twine upload|register
        uv|poetry|pdm|hatch|flit|rye|maturin|deno|jsr|lerna|changeset|vsce|ovsx publish|upload
            |unpublish
        setup.py ... upload|register
        gem push|yank|owner|signin
        rake|make|just release
        {_NODE} run release
        yarn|pnpm release
        mvn|mvnw ... deploy*|release:*
        gradle|gradlew ... *publish|publishAll*|publishToSonatype|publishPlugins|uploadArchives
        dotnet nuget push|delete
        nuget push|delete
        dart|flutter pub publish
        pod trunk push|delete|deprecate
        cabal|stack|conan|anaconda|huggingface-cli|hf upload*
        goreleaser !--snapshot
        semantic-release|release-it|np|fastlane
    """,
    "changes the software of this machine": f"""
        apt|apt-get|aptitude|yum|dnf|microdnf|zypper|apk|snap|flatpak|port|pkg|brew|choco|winget
            |scoop install|reinstall|remove|uninstall|purge|autoremove|*upgrade|erase|add|del|delete
            |rm|in|downgrade|cleanup|link|unlink|untap|autopurge
        yum|dnf|zypper update
        brew services start|stop|restart|kill
        dpkg -i|-r|-P|--install|--remove|--purge|--configure
        rpm -e|-U|-i|--erase|--install|--upgrade !-q
        pacman|yay|paru -R|-U|--remove
        pacman|yay|paru -S !-s|-i
        emerge|add-apt-repository|apt-key|update-alternatives|softwareupdate|nix-collect-garbage
            |nixos-rebuild|installer
        nix-env -e|-i|--uninstall|--delete-generations
        {_NODE} install|i|add|uninstall|un|remove|rm|update|up -g|--global|--location
        yarn global add|remove
        pip|uv --break-system-packages
        pip install --user
        uv pip install|uninstall|sync --system
        pipx|cargo|gem|nvm|pyenv|rbenv|asdf|sdk|volta|mise uninstall*|implode
        rustup self|toolchain uninstall|remove
        uv tool|python|self uninstall
        conda|mamba|micromamba env remove
        conda|mamba|micromamba remove --all
        ninja install|uninstall !-n
        cmake --install !--prefix
    """,
    "installs code from an address instead of a registry": f"""
        pip|pipx|{_NODE} install|i|add ... http://*|https://*
        uv pip install ... http://*|https://*
        uvx ... git+*|http://*|https://*
        pipx run ... git+*|http://*|https://*
    """,
    "changes settings outside the project": f"""
        {_NODE}|pip config set|delete|unset|edit
        npm set
        go env -w
    """,
}


_INSTALLS = Usages({"changes the software of this machine": "make|gmake install|uninstall !-n"})
_CHANGES_FILES = {"install", "i", "ci", "add", "uninstall", "remove", "update", "sync", "clean"}


def _manage(call: Call) -> None:
    if call.program.endswith("make") or _CHANGES_FILES & set(call.args):
        call.inside(*call.values("-C --directory --cwd --dir")).writes(".")
        call.writes(*call.values("--target --prefix --root" + " -t" * (call.program == "pip")))


def _make(call: Call) -> None:
    """An install into a folder that the line names is a write there."""
    _manage(call)
    if does := _INSTALLS.find(call):
        given = dict(each.partition("=")[::2] for each in call.args)
        if folder := given.get("DESTDIR") or given.get("PREFIX"):
            call.inside(*call.values("-C --directory")).writes(folder)
        else:
            call.hold(does)


RULES: dict[str, Rule] = {
    "pip uv poetry npm pnpm yarn bun cargo composer bundle": _manage,
    "make gmake": _make,
}
