"""Privileges, services, disks and the other settings of the machine."""

HELD = {
    "runs with another user's privileges": """
        sudo|sudoedit|su|doas|pkexec|runuser|gosu|run0|setpriv|newgrp|sg|nsenter|chroot|runas|login
    """,
    "changes users or who owns files": """
        chown|chgrp|setfacl|setcap|chattr|chflags|chcon|visudo|vipw|passwd|chpasswd|gpasswd|chsh
            |chage|useradd|userdel|usermod|adduser|deluser|groupadd|groupdel|groupmod|addgroup
            |delgroup|dscl|dseditgroup|sysadminctl
    """,
    "starts, stops or schedules a service": """
        systemctl start|stop|*restart|reload*|enable|disable|reenable|mask|unmask|kill|isolate|edit
            |daemon-re*|poweroff|reboot|halt|suspend|hibernate|rescue|emergency|set-*|link|revert
            |kexec|clean|freeze
        service|rc-service|invoke-rc.d * start|stop|*restart|*reload
        launchctl load|unload|boot*|remove|stop|start|kill|kickstart|enable|disable|submit|reboot
        supervisorctl|sv|s6-svc|monit|initctl|apachectl|apache2ctl stop|restart|shutdown|remove|down
            |graceful*
        pm2|forever delete|del|kill|stopall|startup|unstartup|flush
        pm2 stop|restart all
        nginx -s
        crontab !-l
        git maintenance start|register
        at|batch|atrm|systemd-run|update-rc.d|chkconfig|rc-update
        loginctl terminate-*|kill-*|*-linger
    """,
    "shuts the machine down": "shutdown|reboot|halt|poweroff|init|telinit|kexec",
    "changes a disk or what is mounted": """
        mkfs|mke2fs|mkswap|mkdosfs|mkntfs|newfs|wipefs|blkdiscard|badblocks|fsck|e2fsck|tune2fs
            |resize2fs|xfs_repair|debugfs|hdparm|cfdisk|swapoff|swapon|umount|fusermount|cryptsetup
            |lvremove|lvreduce|lvresize|lvcreate|vgremove|vgreduce|pvremove|pvcreate|dmsetup|mknod
            |grub-install|update-grub|efibootmgr|flashrom|format|diskpart|growpart
        fdisk|sfdisk|gdisk|sgdisk|parted|losetup !-l|--list
        mount *
        mount -a
        mdadm !--detail|--examine
        diskutil *erase*|partition*|zero*|random*|reformat|unmount*|eject|apfs|split*|merge*
        zfs|zpool destroy|rollback|labelclear|remove|detach|create|export|offline
        btrfs ... delete|remove
        nvme format|sanitize|delete-ns
    """,
    "destroys files for good": """
        shred|srm|wipe|scrub|sdelete|trash-empty|tmpwatch|tmpreaper|npkill|bleachbit
        fdupes|jdupes -d|--delete
    """,
    "changes the network or its firewall": """
        iptables|ip6tables|ebtables !-L|-S|--list
        iptables-restore|ifdown|ifup|pfctl|wg-quick|networksetup
        nft flush|delete|add|insert
        ufw enable|disable|reset|allow|deny|delete|default|reject|limit
        firewall-cmd !--state|--list-all
        ip|tc|route|nmcli ... add|del|delete|set|flush|change|replace|down|off|modify
        ifconfig * *
    """,
    "changes the settings of this machine": """
        sysctl -w|-p|--system|--write
        sysctl *=*
        modprobe|rmmod|insmod|setenforce|aa-disable|aa-teardown|auditctl|nvram|systemsetup|tccutil
            |kextunload|kextload|update-ca-certificates|ldconfig|dpkg-reconfigure|hwclock
        csrutil|fdesetup disable|enable|clear
        spctl !--status
        pmset !-g
        hostnamectl|timedatectl|localectl set-*
        hostname *
        date -s|--set
        defaults|gsettings|dconf|reg write|delete|set|reset*|add
        journalctl --vacuum-time|--vacuum-size|--vacuum-files|--rotate
        history -c|-d|-w
        dmesg -C|-c|--clear
        adb uninstall|reboot|root
        fastboot erase|flash|format
    """,
    "kills processes by name or wholesale": """
        pkill|killall|killall5|skill|slay|xkill|taskkill|fkill|fkill-cli|kill-port|killport
        fuser -k|--kill
        tmux kill-*
        screen -wipe
        screen -X
    """,
}
