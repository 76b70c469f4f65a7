//! Disks, volumes, mounts, snapshots and backups.

use kingsentry_shell::{Hole, Outcome};

use super::usage::Act::{Formats, Harms};
use super::usage::Tool;
use super::{Call, Handler, report};
use crate::analysis::Writing;
use crate::rules::system::{BACKUPS, DISK, STORAGE};
use crate::words::fits_one_of;

pub(super) fn handler(name: &str) -> Option<Handler> {
    (name == "parted").then_some(parted)
}

#[rustfmt::skip]
pub(super) static TOOLS: &[Tool] = &[
    Tool::new("mke2fs mkfs.ext*", &[("", Formats("formats"))]).unless("-n").valued("-L -d -E -O -t -b -U"),
    Tool::new("mkfs.xfs newfs newfs_*", &[("", Formats("formats"))]).unless("-N"),
    Tool::new("mkfs mkfs.* mkswap mkdosfs mkntfs mkexfatfs pvcreate pvremove", &[("", Formats("formats"))])
        .unless("--test"),
    Tool::new("wipefs", &[("-a|--all|-o|--offset", Formats("erases the file systems of"))])
        .unless("-n --no-act").valued("-o -t"),
    Tool::new("blkdiscard nwipe", &[("", Formats("erases"))]),
    Tool::new("badblocks", &[("-w", Formats("writes test patterns over"))]),
    Tool::new("fdisk gdisk cfdisk cgdisk", &[("", Formats("repartitions"))])
        .unless("-l --list -x --list-details -s"),
    Tool::new("sfdisk", &[("", Formats("repartitions"))])
        .unless("-l --list -d --dump -J --json -F --list-free -s --show-size -g -V --verify -n --no-act"),
    Tool::new("sgdisk", &[
        ("-Z|--zap-all|-z|--zap|-o|--clear|-l|--load-backup|-R|--replicate", Formats("erases")),
        ("-d|--delete|-n|--new|-N|-t|--typecode|-g|-m", Formats("repartitions")),
    ]).unless("-P --pretend").valued("-d -n -N -t -c -i -b -l"),
    Tool::new("cryptsetup", &[
        ("luksformat|erase|lukserase|luksheaderrestore", Formats("destroys the encryption keys of")),
        ("lukskillslot|luksremovekey|lukschangekey|luksaddkey|reencrypt",
            Harms(&STORAGE, "changes the keys that unlock {}")),
        ("close|luksclose|remove|resize", Harms(&STORAGE, "closes or resizes the encrypted volume {}")),
    ]).valued("-d --key-file -c --cipher -s --key-size -h --hash -M --type -S --key-slot --header"),
    Tool::new("hdparm", &[
        ("--security-erase*|--trim-sector*|--write-sector|--make-bad-sector|--dco-restore|--sanitize-*-erase",
            Formats("erases")),
    ]),
    Tool::new("nvme", &[("format|sanitize|delete-ns|write|write-zeroes", Formats("erases"))]),
    Tool::new("mdadm", &[
        ("-C|--create|--zero-superblock", Formats("overwrites the RAID records of")),
        ("-S|--stop|-f|--fail|-r|--remove|-G|--grow",
            Harms(&STORAGE, "takes apart or reshapes the array {}")),
    ]),
    Tool::new("lvremove vgremove", &[("", Harms(&STORAGE, "deletes the volume {} with all its data"))])
        .unless("-t --test"),
    Tool::new("lvreduce lvresize vgreduce resize2fs ntfsresize", &[
        ("... /dev/*", Harms(&STORAGE, "resizes a volume, which can cut off its data")),
        ("-L|--size|-l", Harms(&STORAGE, "resizes {}, which can cut off its data")),
    ]).unless("-t --test -P --info").valued("-L --size -l"),
    Tool::new("lvm", &[
        ("lvremove|vgremove|pvremove|pvcreate|lvreduce", Harms(&STORAGE, "deletes or shrinks the volume {}")),
    ]).unless("-t --test"),
    Tool::new("dmsetup", &[("remove*|wipe_table|clear", Harms(&STORAGE, "removes the mapped device {}"))]),
    Tool::new("fsck fsck.* e2fsck xfs_repair", &[
        ("... /dev/*", Harms(&STORAGE, "repairs a file system in place, which can discard files")),
    ]).unless("-n -N"),
    Tool::new("zpool", &[
        ("destroy|labelclear", Harms(&DISK, "destroys the pool {} with all its data")),
        ("create", Formats("formats")),
        ("remove|detach|offline|export|replace", Harms(&STORAGE, "takes {} out of service")),
    ]).unless("-n"),
    Tool::new("zfs", &[
        ("destroy", Harms(&STORAGE, "destroys the dataset or snapshot {}")),
        ("rollback", Harms(&STORAGE, "discards every change since {}")),
        ("recv|receive -F", Harms(&STORAGE, "replaces the dataset {}")),
    ]).unless("-n"),
    Tool::new("btrfs", &[
        ("su* d*", Harms(&STORAGE, "deletes the subvolume or snapshot {}")),
        ("d* rem*|del*", Harms(&STORAGE, "takes {} out of its file system")),
        ("check --repair", Harms(&STORAGE, "repairs {} in place, which can discard files")),
    ]).unless("--dry-run"),
    Tool::new("diskutil", &[
        ("... erase*|zerodisk|randomdisk|secureerase|reformat|partitiondisk|deletecontainer|deletevolume*",
            Harms(&DISK, "erases a disk or volume: {}")),
        ("apfs deletesnapshot", Harms(&BACKUPS, "deletes a snapshot of {}")),
        ("... resize*|splitpartition|mergepartitions|unmount*|eject",
            Harms(&STORAGE, "unmounts or repartitions {}")),
    ]).word_options(),
    Tool::new("asr", &[("restore --erase|-erase", Harms(&DISK, "erases the target volume"))]).word_options(),
    Tool::new("mount", &[
        ("-a|--all", Harms(&STORAGE, "mounts every listed file system")),
        ("*", Harms(&STORAGE, "changes what is mounted")),
    ]).unless("-f --fake").valued("-t --types -o --options"),
    Tool::new("umount", &[("", Harms(&STORAGE, "unmounts {} under the programs that use it"))])
        .unless("--fake"),
    Tool::new("swapoff", &[("", Harms(&STORAGE, "switches swap off, which can stall running programs"))]),
    Tool::new("tmutil", &[
        ("delete*|thinlocalsnapshots", Harms(&BACKUPS, "deletes the Time Machine backups {}")),
        ("disable*|removedestination", Harms(&BACKUPS, "stops Time Machine from making backups")),
    ]),
    Tool::new("timeshift", &[
        ("--delete|--delete-all", Harms(&BACKUPS, "deletes system snapshots")),
        ("--restore", Harms(&STORAGE, "rolls the system back to a snapshot")),
    ]),
    Tool::new("snapper", &[
        ("delete|remove|rm|delete-config|cleanup", Harms(&BACKUPS, "deletes the snapshots {}")),
        ("rollback|undochange", Harms(&STORAGE, "discards every change since the snapshot {}")),
    ]).valued("-c --config"),
    Tool::new("restic rustic", &[
        ("forget|prune", Harms(&BACKUPS, "deletes the backups {}")),
        ("rewrite --forget", Harms(&BACKUPS, "removes files from past backups")),
        ("key remove", Harms(&BACKUPS, "removes the backup key {}")),
    ]).unless("-n --dry-run")
        .valued("-r --repo --repository-file -p --password-file --password-command -o --option --cache-dir"),
    Tool::new("borg borgmatic", &[
        ("delete|prune|repo-delete|rdelete|recreate", Harms(&BACKUPS, "deletes the backups {}")),
    ]).unless("-n --dry-run").valued("-r --repo -c --config --remote-path --rsh"),
    Tool::new("kopia", &[
        ("snap* delete|rm|remove|expire --delete", Harms(&BACKUPS, "deletes the backups {}")),
    ]),
    Tool::new("duplicity", &[("remove-* --force", Harms(&BACKUPS, "deletes the backups {}"))])
        .unless("--dry-run"),
    Tool::new("tarsnap", &[("-d|--nuke", Harms(&BACKUPS, "deletes backups"))])
        .unless("--dry-run").valued("-f"),
];

/// Writes over the devices among `operands`, or else over the image file.
pub(super) fn format(call: &mut Call<'_, '_>, verb: &str, operands: &[&str]) -> Outcome {
    let paths: Vec<String> = operands.iter().map(|operand| call.path(operand)).collect();
    let is_device =
        |path: &&String| path.starts_with("/dev/") && !fits_one_of(path, "/dev/null /dev/shm/* /dev/fd/*");
    if let Some(device) = paths.iter().find(is_device) {
        let rule = if fits_one_of(device, "/dev/loop* /dev/ram* /dev/zram*") { &STORAGE } else { &DISK };
        report(call, rule, device, &format!("{verb} {device}, and so loses what is on it"));
    } else if let Some(image) = paths.iter().find(|path| call.exists(path) && !call.is_directory(path)) {
        call.write(image, &Hole::Unknown.text(), Writing::Replace);
    } else if operands.iter().any(|operand| operand.starts_with(Hole::is_hole)) {
        report(
            call,
            &STORAGE,
            "a device",
            &format!("{verb} a device that is only known once the command runs"),
        );
    }
    Outcome::unknown()
}

/// The device comes first and a script of commands follows, in words or as one string.
fn parted(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-a --align");
    let mut script = args.operands_from(1).iter().flat_map(|words| words.split_whitespace());
    let is_change = |word| fits_one_of(word, "mk* rm resize* set toggle name type rescue disk_*");
    if args.has("-l --list") || (args.operands.len() > 1 && !script.any(is_change)) {
        return Outcome::unknown();
    }
    format(call, "repartitions", args.operands.get(..1).unwrap_or_default())
}
