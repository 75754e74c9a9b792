//! Subnet management attributes. Offsets as in rdma-core's `libibmad/fields.c`; that
//! file misplaces the HDR and NDR FEC modes, so those follow OpenSM's `ib_port_info_ext_t`.

use super::codes::MgmtClass;
use super::definition::{Attribute, Layout};
use super::field::Field;
use super::field::Shown::{self, AnyOf, OneOf, Secret};

const fn smp(id: u16, name: &'static str, layout: Layout) -> Attribute {
    Attribute::new(MgmtClass::SUBNET, id, name, layout)
}

pub const ALL: &[&Attribute] = &[
    &NODE_DESCRIPTION,
    &NODE_INFO,
    &SWITCH_INFO,
    &smp(0x14, "GUIDInfo", Layout::Table { width: 64, count: 8 }).also(&["GI"]),
    &PORT_INFO,
    &P_KEY_TABLE,
    &SL_TO_VL,
    &smp(0x18, "VLArbitration", Layout::Table { width: 16, count: 32 })
        .also(&["VLArb", "VLArbitrationTable"]),
    &FORWARDING_TABLE,
    &smp(0x1a, "RandomForwardingTable", Layout::Opaque),
    &smp(0x1b, "MulticastForwardingTable", Layout::Table { width: 16, count: 32 }).also(&["MFT"]),
    &smp(0x1c, "LinkSpeedWidthPairsTable", Layout::Opaque),
    &SM_INFO,
    &smp(0x30, "VendorDiag", Layout::Opaque),
    &smp(0x31, "LedInfo", Layout::Opaque),
    &PORT_INFO_EXTENDED,
    &MEPI,
];

pub const NODE_DESCRIPTION: Attribute =
    smp(0x10, "NodeDescription", Layout::Text).also(&["NodeDesc", "ND"]);
pub const P_KEY_TABLE: Attribute =
    smp(0x16, "PKeyTable", Layout::Table { width: 16, count: 32 }).also(&["PKeys", "P_KeyTable"]);
pub const SL_TO_VL: Attribute = smp(0x17, "SL2VLTable", Layout::Table { width: 4, count: 16 })
    .also(&["SL2VL", "SLtoVLMappingTable"]);
pub const FORWARDING_TABLE: Attribute =
    smp(0x19, "LinearForwardingTable", Layout::Table { width: 8, count: 64 }).also(&["LFT"]);

pub const NODE_TYPE: Field = Field::new(16, 8, "NodeType").shown(OneOf(&[
    (1, "Channel Adapter"),
    (2, "Switch"),
    (3, "Router"),
]));
pub const NUM_PORTS: Field = Field::new(24, 8, "NumPorts");
pub const NODE_GUID: Field = Field::hex(96, 64, "Guid");
pub const PORT_GUID: Field = Field::hex(160, 64, "PortGuid");
pub const PARTITION_CAP: Field = Field::new(224, 16, "PartCap");
pub const DEVICE_ID: Field = Field::hex(240, 16, "DevId");
pub const ENTRY_PORT: Field = Field::new(288, 8, "LocalPort");
pub const VENDOR_ID: Field = Field::hex(296, 24, "VendorId");

#[rustfmt::skip]
pub const NODE_INFO: Attribute = smp(0x11, "NodeInfo", Layout::Fields(&[
    Field::new(0, 8, "BaseVers"),
    Field::new(8, 8, "ClassVers"),
    NODE_TYPE,
    NUM_PORTS,
    Field::hex(32, 64, "SystemGuid"),
    NODE_GUID,
    PORT_GUID,
    PARTITION_CAP,
    DEVICE_ID,
    Field::hex(256, 32, "Revision"),
    ENTRY_PORT,
    VENDOR_ID,
])).also(&["NI"]);

pub const FORWARDING_TOP: Field = Field::new(48, 16, "LinearFdbTop");
pub const ENFORCED_PARTITIONS: Field = Field::new(112, 16, "PartEnforceCap");

#[rustfmt::skip]
pub const SWITCH_INFO: Attribute = smp(0x12, "SwitchInfo", Layout::Fields(&[
    Field::new(0, 16, "LinearFdbCap"),
    Field::new(16, 16, "RandomFdbCap"),
    Field::new(32, 16, "McastFdbCap"),
    FORWARDING_TOP,
    Field::new(64, 8, "DefPort"),
    Field::new(72, 8, "DefMcastPrimPort"),
    Field::new(80, 8, "DefMcastNotPrimPort"),
    Field::new(88, 5, "LifeTime"),
    Field::new(93, 1, "StateChange"),
    Field::new(94, 2, "OptSLtoVLMapping"),
    Field::new(96, 16, "LidsPerPort"),
    ENFORCED_PARTITIONS,
    Field::new(128, 1, "InboundPartEnf"),
    Field::new(129, 1, "OutboundPartEnf"),
    Field::new(130, 1, "FilterRawInbound"),
    Field::new(131, 1, "FilterRawOutbound"),
    Field::new(132, 1, "EnhancedPort0"),
    Field::hex(144, 16, "MulticastFDBTop"),
])).also(&["SI"]);

const WIDTHS: Shown = AnyOf(&[(1, "1X"), (2, "4X"), (4, "8X"), (8, "12X"), (16, "2X")]);
const SPEEDS: Shown = AnyOf(&[(1, "SDR"), (2, "DDR"), (4, "QDR")]);
const EXTENDED_SPEEDS: Shown = AnyOf(&[(1, "FDR"), (2, "EDR"), (4, "HDR"), (8, "NDR")]);
const SECOND_EXTENDED_SPEEDS: Shown = AnyOf(&[(1, "XDR")]);
const MTUS: Shown = OneOf(&[(1, "256"), (2, "512"), (3, "1024"), (4, "2048"), (5, "4096")]);
const LANES: Shown = OneOf(&[(1, "VL0"), (2, "VL0-1"), (3, "VL0-3"), (4, "VL0-7"), (5, "VL0-14")]);
#[rustfmt::skip]
const PHYSICAL_STATES: Shown = OneOf(&[
    (1, "Sleep"), (2, "Polling"), (3, "Disabled"), (4, "PortConfigurationTraining"),
    (5, "LinkUp"), (6, "LinkErrorRecovery"), (7, "PhyTest"),
]);

pub const LID: Field = Field::new(128, 16, "Lid");
pub const SM_LID: Field = Field::new(144, 16, "SMLid");
pub const CAPABILITIES: Field = Field::hex(160, 32, "CapMask");
pub const LOCAL_PORT: Field = Field::new(224, 8, "LocalPort");
pub const WIDTH_ENABLED: Field = Field::new(232, 8, "LinkWidthEnabled").shown(WIDTHS);
pub const WIDTH_SUPPORTED: Field = Field::new(240, 8, "LinkWidthSupported").shown(WIDTHS);
pub const WIDTH_ACTIVE: Field = Field::new(248, 8, "LinkWidthActive").shown(WIDTHS);
pub const SPEED_SUPPORTED: Field = Field::new(256, 4, "LinkSpeedSupported").shown(SPEEDS);
pub const STATE: Field = Field::new(260, 4, "LinkState").shown(OneOf(&[
    (1, "Down"),
    (2, "Initialize"),
    (3, "Armed"),
    (4, "Active"),
]));
pub const PHYSICAL_STATE: Field = Field::new(264, 4, "PhysLinkState").shown(PHYSICAL_STATES);
pub const LMC: Field = Field::new(277, 3, "LMC");
pub const SPEED_ACTIVE: Field = Field::new(280, 4, "LinkSpeedActive").shown(SPEEDS);
pub const SPEED_ENABLED: Field = Field::new(284, 4, "LinkSpeedEnabled").shown(SPEEDS);
pub const SPEED_EXT2_ACTIVE: Field =
    Field::new(449, 2, "LinkSpeedExtActive2").shown(SECOND_EXTENDED_SPEEDS);
pub const SPEED_EXT2_ENABLED: Field =
    Field::new(453, 3, "LinkSpeedExtEnabled2").shown(SECOND_EXTENDED_SPEEDS);
pub const CAPABILITIES2: Field = Field::hex(480, 16, "CapabilityMask2");
pub const SPEED_EXT_ACTIVE: Field = Field::new(496, 4, "LinkSpeedExtActive").shown(EXTENDED_SPEEDS);
pub const SPEED_EXT_SUPPORTED: Field =
    Field::new(500, 4, "LinkSpeedExtSupported").shown(EXTENDED_SPEEDS);
pub const SPEED_EXT_ENABLED: Field =
    Field::new(507, 5, "LinkSpeedExtEnabled").shown(EXTENDED_SPEEDS);

#[rustfmt::skip]
pub const PORT_INFO: Attribute = smp(0x15, "PortInfo", Layout::Fields(&[
    Field::new(0, 64, "Mkey").shown(Secret),
    Field::hex(64, 64, "GidPrefix"),
    LID,
    SM_LID,
    CAPABILITIES,
    Field::hex(192, 16, "DiagCode"),
    Field::new(208, 16, "MkeyLeasePeriod"),
    LOCAL_PORT,
    WIDTH_ENABLED,
    WIDTH_SUPPORTED,
    WIDTH_ACTIVE,
    SPEED_SUPPORTED,
    STATE,
    PHYSICAL_STATE,
    Field::new(268, 4, "LinkDownDefState").shown(PHYSICAL_STATES),
    Field::new(272, 2, "ProtectBits"),
    LMC,
    SPEED_ACTIVE,
    SPEED_ENABLED,
    Field::new(288, 4, "NeighborMTU").shown(MTUS),
    Field::new(292, 4, "SMSL"),
    Field::new(296, 4, "VLCap").shown(LANES),
    Field::hex(300, 4, "InitType"),
    Field::new(304, 8, "VLHighLimit"),
    Field::new(312, 8, "VLArbHighCap"),
    Field::new(320, 8, "VLArbLowCap"),
    Field::hex(328, 4, "InitReply"),
    Field::new(332, 4, "MtuCap").shown(MTUS),
    Field::new(336, 3, "VLStallCount"),
    Field::new(339, 5, "HoqLife"),
    Field::new(344, 4, "OperVLs").shown(LANES),
    Field::new(348, 1, "PartEnforceInb"),
    Field::new(349, 1, "PartEnforceOutb"),
    Field::new(350, 1, "FilterRawInb"),
    Field::new(351, 1, "FilterRawOutb"),
    Field::new(352, 16, "MkeyViolations"),
    Field::new(368, 16, "PkeyViolations"),
    Field::new(384, 16, "QkeyViolations"),
    Field::new(400, 8, "GuidCap"),
    Field::new(408, 1, "ClientReregister"),
    Field::new(409, 2, "McastPkeyTrapSuppressionEnabled"),
    Field::new(411, 5, "SubnetTimeout"),
    Field::new(419, 5, "RespTimeVal"),
    Field::new(424, 4, "LocalPhysErr"),
    Field::new(428, 4, "OverrunErr"),
    Field::new(432, 16, "MaxCreditHint"),
    SPEED_EXT2_ACTIVE,
    Field::new(451, 2, "LinkSpeedExtSupported2").shown(SECOND_EXTENDED_SPEEDS),
    SPEED_EXT2_ENABLED,
    Field::new(456, 24, "RoundTrip"),
    CAPABILITIES2,
    SPEED_EXT_ACTIVE,
    SPEED_EXT_SUPPORTED,
    SPEED_EXT_ENABLED,
])).also(&["PI"]);

pub const SM_PRIORITY: Field = Field::new(160, 4, "SmPriority");
pub const SM_STATE: Field = Field::new(164, 4, "SmState").shown(OneOf(&[
    (0, "Not active"),
    (1, "Discovering"),
    (2, "Standby"),
    (3, "Master"),
]));

#[rustfmt::skip]
pub const SM_INFO: Attribute = smp(0x20, "SMInfo", Layout::Fields(&[
    Field::hex(0, 64, "SmInfoGuid"),
    Field::new(64, 64, "SmInfoKey").shown(Secret),
    Field::new(128, 32, "SmActivity"),
    SM_PRIORITY,
    SM_STATE,
]));

pub const EXTENDED_CAPABILITIES: Field = Field::hex(0, 32, "CapMask");
pub const FEC_MODE: Field = Field::new(32, 16, "FECModeActive");

#[rustfmt::skip]
pub const PORT_INFO_EXTENDED: Attribute = smp(0x33, "PortInfoExtended", Layout::Fields(&[
    EXTENDED_CAPABILITIES,
    FEC_MODE,
    Field::hex(48, 16, "FDRFECModeSupported"),
    Field::hex(64, 16, "FDRFECModeEnabled"),
    Field::hex(80, 16, "EDRFECModeSupported"),
    Field::hex(96, 16, "EDRFECModeEnabled"),
    Field::hex(112, 16, "HDRFECModeSupported"),
    Field::hex(128, 16, "HDRFECModeEnabled"),
    Field::hex(144, 16, "NDRFECModeSupported"),
    Field::hex(160, 16, "NDRFECModeEnabled"),
])).also(&["PIE"]);

const MELLANOX_SPEEDS: Shown = AnyOf(&[(1, "FDR10")]);
pub const MEPI_SPEED_ENABLED: Field = Field::new(88, 8, "LinkSpeedEnabled").shown(MELLANOX_SPEEDS);
pub const MEPI_SPEED_ACTIVE: Field = Field::new(120, 8, "LinkSpeedActive").shown(MELLANOX_SPEEDS);

/// Mellanox Extended PortInfo. PortInfo alone reports an FDR10 link as QDR.
#[rustfmt::skip]
pub const MEPI: Attribute = smp(0xff90, "MlnxExtPortInfo", Layout::Fields(&[
    Field::hex(24, 8, "StateChangeEnable"),
    Field::new(56, 8, "LinkSpeedSupported").shown(MELLANOX_SPEEDS),
    MEPI_SPEED_ENABLED,
    MEPI_SPEED_ACTIVE,
])).also(&["MEPI", "EPI", "MLNXExtendedPortInfo"]);
