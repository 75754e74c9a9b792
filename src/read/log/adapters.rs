//! The adapters in NCCL's `NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1:1/IB [RO]; OOB eth0:...`.

use bstr::ByteSlice;

use crate::model::job_adapters::AdapterList;
use crate::read::pattern::draft::Draft;

const START: &str = "NET/IB : Using";

/// None for another message, or for one that is cut off and so may lack some.
pub fn listed(message: &[u8], draft: &Draft) -> Option<AdapterList> {
    let (list, _) = message.strip_prefix(START.as_bytes())?.split_once_str("; OOB")?;
    // Releases that merge adapters print `[0]={[0] mlx5_0:1/IB, [1] mlx5_1:1/IB}`.
    let words = list.to_str().ok()?.split([' ', ',', '[', ']', '{', '}']);
    let ports = words.filter_map(|word| word.split_once('/')?.0.split_once(':'));
    let devices = Vec::from_iter(ports.map(|(device, _)| device)).join(",");
    // Another process's line may have been written into it.
    let is_whole = !devices.is_empty() && !list.contains_str("NCCL");
    let time = draft.time.map(|time| time.minute());
    Some(AdapterList {
        host: draft.host.clone().filter(|_| is_whole)?,
        devices: devices.into(),
        time,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_list_is_read() {
        let draft = Draft { host: Some("gpu01".into()), ..Draft::default() };
        for (list, wanted) in [
            ("[0]mlx5_0:1/IB/SHARP [1]ibp26s0:1/RoCE [RO]; OOB eth0", Some("mlx5_0,ibp26s0")),
            ("[0]={[0] mlx5_0:1/IB, [1] mlx5_1:1/IB} ; OOB eth0", Some("mlx5_0,mlx5_1")),
            ("[0]mlx5_0:1/IB [1]mlx5_1:1/IB", None),
            ("[0]mlx5_0:1/IB n2:1:1 [0] NCCL INFO NET/IB : Using [0]mlx5_1:1/IB; OOB eth0", None),
        ] {
            let read = listed(format!("{START} {list}").as_bytes(), &draft);
            assert_eq!(read.as_ref().map(|it| &*it.devices), wanted, "{list}");
        }
    }
}
