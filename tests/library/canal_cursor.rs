//! Canal's cursors. The texts have the shapes that Canal's users have published, with other hosts and numbers.

use binlogue::{CanalCursor, ErrorKind, Position};

const IDENTITY: &str = r#""identity":{"slaveId":-1,"sourceAddress":{"address":"db1","port":3307}}"#;
const CURRENT: &str = r#"{"gtid":"","included":false,"journalName":"mysql-bin.000004","position":13885,"serverId":2169803689,"timestamp":1591600659000}"#;
const NO_GTID: &str =
    r#"{"included":false,"journalName":"mysql-bin.000004","position":13885,"serverId":1,"timestamp":1591600659000}"#;
const NO_SERVER_ID: &str =
    r#"{"included":false,"journalName":"mysql-bin.000004","position":13885,"timestamp":1591600659000}"#;
/// Canal does not sort the sources.
const GTIDS: &str = "df94f59c-8317-11eb-91ad-246e96b51f50:1-570209302,3e11fa47-71ca-11e1-9e33-c80aa9429562:1-2";

fn zookeeper(entry: &str) -> String {
    format!(r#"{{"@type":"com.alibaba.otter.canal.protocol.position.LogPosition",{IDENTITY},"postion":{entry}}}"#)
}

fn client(entry: &str, filter: &str) -> String {
    let identity = format!(r#"{{"clientId":1001,"destination":"example","filter":"{filter}"}}"#);
    format!(r#"{{"clientIdentity":{identity},"cursor":{{{IDENTITY},"postion":{entry}}}}}"#)
}

fn meta_dat(clients: &str) -> String {
    format!(r#"{{"clientDatas":[{clients}],"destination":"example"}}"#)
}

fn with_gtids(gtids: &str) -> String {
    CURRENT.replace(r#""gtid":"""#, &format!(r#""gtid":"{gtids}""#))
}

#[test]
fn each_form_of_each_age_is_written_back_byte_for_byte() {
    for entry in [CURRENT, NO_GTID, NO_SERVER_ID, &with_gtids(GTIDS)] {
        let (node, file) = (zookeeper(entry), meta_dat(&client(entry, r".*\\..*")));
        let (from_node, from_file) = (node.parse::<CanalCursor>().unwrap(), file.parse::<CanalCursor>().unwrap());
        assert_eq!(from_node.to_zookeeper(), node);
        assert_eq!(from_file.to_zookeeper(), node);
        assert_eq!(from_file.to_meta_dat("example"), file);
        assert_eq!(from_node.to_meta_dat("example"), meta_dat(&client(entry, "")));
    }
}

#[test]
fn a_cursor_gives_its_fields() {
    let cursor: CanalCursor = meta_dat(&client(&with_gtids(GTIDS), "")).parse().unwrap();
    assert_eq!(cursor.position(), &Position::new("mysql-bin.000004", 13885));
    assert_eq!(cursor.gtids(), Some(&GTIDS.parse().unwrap()));
    assert_eq!((cursor.address(), cursor.destination()), (("db1", 3307), Some("example")));
    assert_eq!((cursor.server_id(), cursor.timestamp_millis()), (Some(2_169_803_689), Some(1_591_600_659_000)));
    assert_eq!(zookeeper(CURRENT).parse::<CanalCursor>().unwrap().gtids(), None);
}

#[test]
fn a_new_cursor_has_the_current_shape() {
    let position = Position::new("mysql-bin.000004", 13885);
    let cursor = CanalCursor::new("db1", 3307, position, 2_169_803_689, 1_591_600_659_000);
    assert_eq!(cursor.to_zookeeper(), zookeeper(CURRENT));
    let sorted = Vec::from_iter(GTIDS.rsplit(',')).join(",");
    assert_eq!(cursor.with_gtids(GTIDS.parse().unwrap()).to_zookeeper(), zookeeper(&with_gtids(&sorted)));
}

#[test]
fn text_with_no_single_valid_cursor_is_refused_with_the_reason() {
    let unacknowledged = r#"{"clientIdentity":{"clientId":1001,"destination":"example","filter":""}}"#;
    for (text, reason) in [
        (meta_dat(unacknowledged), "has no cursor"),
        (meta_dat(""), "has no cursor"),
        (meta_dat(&[client(CURRENT, ""), client(NO_GTID, "")].join(",")), "several clients"),
        (zookeeper(CURRENT).replace("postion", "position"), "no /postion/journalName"),
        (zookeeper(&CURRENT.replace("13885", "-1")), "/postion/position has an invalid value"),
        (zookeeper(&with_gtids("nonsense")), "nonsense"),
        (String::new(), "not a Canal cursor"),
    ] {
        let error = text.parse::<CanalCursor>().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.message().contains(reason), "{error}");
    }
}
