//! Disks, volumes, mounts, snapshots and backups.

use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, machine as say};
use kingsentry_shell::{Hole, Outcome};

use super::{Call, CommandLine, report};
use crate::analysis::{Follow, Writing};
use crate::programs::table::Effect::{Changes, Code, Formats, Harmless};
use crate::programs::table::Table;
use crate::rules::system::{BACKUPS, DISK, STORAGE};
use crate::target;
use crate::words::fits_one_of;

pub(super) static TABLE: Table = Table {
    entries: &[
        (
            Harmless,
            "
            mke2fs|mkfs.ext*|zpool|zfs|restic|rustic|borg|borgmatic -n
            mkfs.xfs|newfs|newfs_* -N
            mkfs|mkfs.*|mkswap|mkdosfs|mkntfs|mkexfatfs|pvcreate|pvremove --test
            wipefs -n|--no-act
            fdisk|gdisk|cfdisk|cgdisk -l|--list|-x|--list-details|-s
            parted -l|--list
            sfdisk -l|--list|-d|--dump|-J|--json|-F|--list-free|-s|--show-size|-g|-V|--verify|-n|--no-act
            sgdisk -P
            lvremove|vgremove|lvm -t|--test
            lvreduce|lvresize|vgreduce|resize2fs|ntfsresize -t|--test|-P|--info
            fsck|fsck.*|e2fsck|xfs_repair -n|-N
            mount -f|--fake
            umount --fake",
        ),
        (
            Formats(say::formats),
            "
            mke2fs|mkfs|mkfs.*|newfs|newfs_*|mkswap|mkdosfs|mkntfs|mkexfatfs|pvcreate|pvremove
            zpool create",
        ),
        (
            Formats(say::erases),
            "
            blkdiscard|nwipe
            wipefs -a|--all|-o|--offset
            badblocks -w
            sgdisk -Z|--zap-all|-z|--zap|-o|--clear|-l|--load-backup|-R|--replicate
            hdparm --security-erase*|--trim-sector*|--write-sector|--make-bad-sector|--dco-restore|--sanitize-*-erase
            nvme format|sanitize|delete-ns|write|write-zeroes",
        ),
        (
            Formats(say::repartitions),
            "
            fdisk|gdisk|cfdisk|cgdisk|sfdisk
            sgdisk -d|--delete|-n|--new|-N|-t|--typecode|-g|-m",
        ),
        (Code(parted), "parted"),
        (Formats(say::destroys_encryption_keys), "cryptsetup luksformat|erase|lukserase|luksheaderrestore"),
        (Formats(say::overwrites_raid_records), "mdadm -C|--create|--zero-superblock"),
        (
            Changes(&DISK, say::erases_disk),
            "
            zpool destroy|labelclear
            diskutil .. erase*|zerodisk|randomdisk|secureerase|reformat|partitiondisk|deletecontainer|deletevolume*
            asr restore --erase|-erase",
        ),
        (
            Changes(&STORAGE, say::changes_volume_keys),
            "cryptsetup lukskillslot|luksremovekey|lukschangekey|luksaddkey|reencrypt",
        ),
        (
            Changes(&STORAGE, say::deletes_volume),
            "
            lvremove|vgremove
            lvm lvremove|vgremove|pvremove|pvcreate
            zfs destroy
            btrfs su* d*",
        ),
        (
            Changes(&STORAGE, say::resizes_volume),
            "
            lvreduce|lvresize|vgreduce|resize2fs|ntfsresize .. /dev/*
            lvreduce|lvresize|vgreduce|resize2fs|ntfsresize -L|--size|-l
            lvm lvreduce
            cryptsetup resize
            mdadm -G|--grow
            diskutil .. resize*|splitpartition|mergepartitions",
        ),
        (
            Changes(&STORAGE, say::takes_storage_out),
            "
            cryptsetup close|luksclose|remove
            mdadm -S|--stop|-f|--fail|-r|--remove
            dmsetup remove*|wipe_table|clear
            zpool remove|detach|offline|export|replace
            btrfs d* rem*|del*",
        ),
        (
            Changes(&STORAGE, say::repairs_in_place),
            "
            fsck|fsck.*|e2fsck|xfs_repair .. /dev/*
            btrfs check --repair",
        ),
        (
            Changes(&STORAGE, say::rolls_back),
            "
            zfs rollback
            zfs recv|receive -F
            timeshift --restore
            snapper rollback|undochange",
        ),
        (
            Changes(&STORAGE, say::changes_mounts),
            "
            mount -a|--all
            mount *",
        ),
        (
            Code(unmount_own),
            "
            umount !-a|--all
            diskutil unmount|umount",
        ),
        (
            Changes(&STORAGE, say::unmounts),
            "
            umount
            diskutil .. unmount*|eject",
        ),
        (Changes(&STORAGE, say::switches_swap_off), "swapoff"),
        (
            Changes(&BACKUPS, say::deletes_snapshots),
            "
            diskutil apfs deletesnapshot
            timeshift --delete|--delete-all
            snapper delete|remove|rm|delete-config|cleanup",
        ),
        (
            Changes(&BACKUPS, say::deletes_backups),
            "
            tmutil delete*|thinlocalsnapshots
            restic|rustic forget|prune
            restic|rustic rewrite --forget
            borg|borgmatic delete|prune|repo-delete|rdelete|recreate
            kopia snap* delete|rm|remove|expire --delete
            duplicity remove-* --force
            tarsnap -d|--nuke",
        ),
        (Changes(&BACKUPS, say::stops_backups), "tmutil disable*|removedestination"),
        (Changes(&BACKUPS, say::removes_backup_key), "restic|rustic key remove"),
    ],
    valued: "
        mke2fs|mkfs.ext* -L -d -E -O -t -b -U -T -i -I -m -M -N -J -e -o
        wipefs -o -t
        sgdisk -d -n -N -t -c -i -b -l
        parted -a --align
        cryptsetup -d --key-file -c --cipher -s --key-size -h --hash -M --type -S --key-slot --header
        lvreduce|lvresize|vgreduce|resize2fs|ntfsresize -L --size -l
        mount|umount -t --types -o --options
        snapper -c --config
        restic|rustic -r --repo --repository-file -p --password-file --password-command -o --option --cache-dir
        borg|borgmatic -r --repo -c --config --remote-path --rsh
        tarsnap -f",
    word_options: "diskutil asr",
    ..Table::EMPTY
};

/// Writes over the devices among `operands`, or else over the image file.
pub(in crate::programs) fn format(call: &mut Call<'_, '_>, loss: fn(Message) -> Message, operands: &[&str]) {
    let paths: Vec<String> = operands.iter().map(|operand| call.path(operand)).collect();
    let is_device =
        |path: &&String| path.starts_with("/dev/") && !fits_one_of(path, "/dev/null /dev/shm/* /dev/fd/*");
    let devices: Vec<_> = paths.iter().filter(is_device).collect();
    for device in &devices {
        let rule = if fits_one_of(device, "/dev/loop* /dev/ram* /dev/zram*") { &STORAGE } else { &DISK };
        report(call, rule, device, loss(verbatim(*device)));
    }
    if !devices.is_empty() {
        return;
    }
    let is_file = |path: &&String| call.exists(path) && !call.is_directory(path);
    if let Some(image) = paths.iter().find(is_file) {
        call.write(image, &Hole::Unknown.text(), Writing::Replace);
    } else if operands.iter().any(|operand| operand.starts_with(Hole::is_hole)) {
        report(call, &STORAGE, target::UNKNOWN_DEVICE, loss(say::unknown_device()));
    }
}

/// The device comes first and a script of commands follows, in words or as one string.
fn parted(call: &mut Call<'_, '_>, _: &CommandLine<'_>, operands: &[&str]) -> Option<Outcome> {
    let (device, script) = operands.split_first()?;
    let is_change = |word| fits_one_of(word, "mk* rm resize* set toggle name type rescue disk_*");
    if script.is_empty() || script.iter().flat_map(|words| words.split_whitespace()).any(is_change) {
        format(call, say::repartitions, &[device]);
    }
    None
}

/// What is mounted below the home or in scratch space is the person's own, such as a FUSE file system, and
/// nothing of the system depends on it.
fn unmount_own(call: &mut Call<'_, '_>, _: &CommandLine<'_>, operands: &[&str]) -> Option<Outcome> {
    let files = call.files();
    let is_own = |place: &&str| {
        let folder = call.resolve(place, Follow::Links).and_then(|it| Some(it.real.parent()?.to_owned()));
        folder.is_some_and(|folder| folder.starts_with(files.home()) || files.is_scratch(&folder))
    };
    // A bare name may be a device's, as in `diskutil unmount disk2s1`.
    let places = operands.strip_prefix(&["force"]).unwrap_or(operands);
    let is_path = |place: &&str| place.contains('/') || call.is_directory(place);
    (!places.is_empty() && places.iter().all(|place| is_path(place) && is_own(place))).then(Outcome::unknown)
}
