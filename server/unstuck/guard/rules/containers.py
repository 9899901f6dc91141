"""Containers, orchestrators and virtual machines."""

import re

from unstuck.guard.call import Call, Rule
from unstuck.guard.shell.expansion import UNKNOWN, is_known

_ENGINES = "docker|podman|nerdctl|finch|buildah|crictl"
_KUBE = "kubectl|oc|k|kubecolor"

HELD = {
    "deletes containers, images or volumes": f"""
        {_ENGINES} rm|rmi|rmp|kill|prune
        {_ENGINES} container|image|volume|network|system|builder|buildx|service|stack|secret|config
            |node|context|plugin|pod|machine rm|remove|prune|kill|reset|down
        {_ENGINES} compose down -v|--volumes|--rmi
        {_ENGINES} compose rm|kill
        {_ENGINES} compose up -V|--renew-anon-volumes
        {_ENGINES} swarm leave|init|join
        docker-compose|podman-compose down -v|--volumes|--rmi
        docker-compose|podman-compose rm|kill
        ctr|skopeo|crane|oras ... rm|delete|del|remove
    """,
    "publishes an image": f"""
        {_ENGINES}|docker-compose|crane|oras|helm push|login
        {_ENGINES} image|compose|manifest push
        {_ENGINES} build|buildx --push
        {_ENGINES} stack|service deploy|update|scale
        skopeo copy|sync
    """,
    "changes or deletes what runs in a cluster": f"""
        {_KUBE} delete|drain|cordon|taint|apply|replace|patch|edit|scale|set|create|expose|label
            |annotate|autoscale|debug|certificate|adm
        {_KUBE} rollout undo|restart|pause
        {_KUBE} config delete-*|unset|set-*|rename-context
        helm|helmfile uninstall|delete|del|un|rollback|upgrade|install|destroy|apply|sync
        kubeadm reset|init|join|upgrade
        argocd|argo|flux|istioctl|linkerd|velero|kops|eksctl|talosctl|skaffold|kn ... delete
            |uninstall|terminate*|rollback|reset|sync|drain|deploy
        nomad ... stop|purge|run|drain|gc|delete
        k3s-uninstall.sh|k3s-killall.sh
    """,
    "deletes or stops a virtual machine": """
        minikube|kind|k3d|colima|limactl|multipass|orb|lxc|incus|microk8s ... delete|purge|reset|rm
        vagrant destroy
        vagrant box|snapshot remove|delete|prune|restore
        virsh destroy|undefine|shutdown|reset|reboot|*-delete|*-destroy|vol-wipe
        vboxmanage unregistervm|closemedium|controlvm
        qm|pct destroy|stop
        wsl --unregister
        xcrun simctl erase|delete
    """,
}

_ENGINE_VALUED = "-H --host -c --context -f --file -p --project-name --profile --env-file"
_RUN_VALUED = """-e --env --env-file -v --volume --mount -p --publish -w --workdir -u --user --name
    --network --net --platform --entrypoint -l --label -m --memory --cpus -h --hostname --add-host
    --restart --gpus --pull --shm-size --cap-add --device --pid --security-opt --index"""
_HOST_ACCESS = re.compile(r"(?i)host|all|sys_admin|.*unconfined")


def _engine(call: Call) -> None:
    words = call.after_options(_ENGINE_VALUED)
    if words[:1] in (("compose",), ("container",)):
        words = call.with_words(words).after_options(_ENGINE_VALUED)
    if not words:
        return
    subcommand = call.with_words(words)
    if words[0] in ("run", "exec", "create"):
        _run_inside(call, subcommand)
    elif words[0] in ("stop", "restart", "pause") and not all(map(is_known, words)):
        call.hold("stops containers wholesale")
    elif words[0] == "cp":
        _copy(call, subcommand)


def _run_inside(call: Call, subcommand: Call) -> None:
    options = subcommand.own_options(_RUN_VALUED)
    privileges = options.values("--pid --cap-add --security-opt --userns")
    if options.has("--privileged --device") or any(map(_HOST_ACCESS.fullmatch, privileges)):
        call.hold("gives a container the run of this machine")
    for mount in options.values("-v --volume --mount"):
        named = re.search(r"(?:source|src)=([^,]+)", mount)
        source = named[1] if named else mount.partition(":")[0]
        call.reads_tree(source)
        if not re.search(r"[:,](?:ro|readonly)\b", mount) or source.endswith(".sock"):
            call.writes(*[source] * (":" in mount or bool(named)))
    image, *command = subcommand.after_options(_RUN_VALUED) or ("",)
    command = options.values("--entrypoint") + command
    call.elsewhere().runs([image, *command] if command and command[0].startswith("-") else command)


def _copy(call: Call, subcommand: Call) -> None:
    operands = subcommand.operands("-n --namespace -c --container")
    call.reads_tree(*(path.rpartition(":")[2] for path in operands[:1]))
    call.replaces(*(path for path in operands[1:] if ":" not in path))


def _cluster(call: Call) -> None:
    if "--" in call.args:
        call.inside(UNKNOWN).runs(call.args[call.args.index("--") + 1 :])


RULES: dict[str, Rule] = {
    "docker podman nerdctl finch docker-compose podman-compose": _engine,
    _KUBE.replace("|", " "): _cluster,
}
