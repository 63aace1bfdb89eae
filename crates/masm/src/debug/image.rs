//! An ELF file that describes one piece of code: its symbol, its source lines and its frame.

use std::ops::Range;

use gimli::write::{
    Address, AttributeValue, CommonInformationEntry, DwarfUnit, EndianVec, FrameDescriptionEntry, FrameTable,
    LineProgram, LineString, Sections,
};
use gimli::{Encoding, Format, LittleEndian};
use object::elf;
use object::write::elf::{FileHeader, SectionHeader, Sym, Writer};

use super::Description;
use crate::this_cpu::unwind::{ELF_MACHINE, frame_rules};

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

fn dwarf(range: Range<usize>, code: &[u8], description: &Description) -> Option<Sections<EndianVec<LittleEndian>>> {
    let (start, size) = (Address::Constant(range.start as u64), range.len() as u64);
    let bytes = |text: &str| if text.is_empty() { "?".into() } else { text.replace('\0', "?").into_bytes() };
    let line_string = |text: &str| LineString::String(bytes(text));
    let mut lines =
        LineProgram::new(ENCODING, Default::default(), line_string("."), None, line_string(description.file), None);
    let file = lines.add_file(line_string(description.file), lines.default_directory(), None);
    lines.begin_sequence(Some(start));
    for &(offset, line) in description.lines {
        (lines.row().file, lines.row().address_offset, lines.row().line) = (file, offset.into(), line.into());
        lines.generate_row();
    }
    lines.end_sequence(size);

    let mut dwarf = DwarfUnit::new(ENCODING);
    dwarf.unit.line_program = lines;
    let root = dwarf.unit.root();
    let function = dwarf.unit.add(root, gimli::DW_TAG_subprogram);
    for (entry, name) in [(root, description.file), (function, description.name)] {
        let entry = dwarf.unit.get_mut(entry);
        entry.set(gimli::DW_AT_name, AttributeValue::String(bytes(name)));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(start));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(size));
    }
    let mut sections = Sections::new(EndianVec::new(LittleEndian));
    dwarf.write(&mut sections).ok()?;

    let (return_address, rules) = frame_rules(code);
    let (mut frames, mut frame) = (FrameTable::default(), FrameDescriptionEntry::new(start, size as u32));
    rules.into_iter().for_each(|(offset, rule)| frame.add_instruction(offset, rule));
    let common = frames.add_cie(CommonInformationEntry::new(ENCODING, 1, -8, return_address));
    frames.add_fde(common, frame);
    frames.write_debug_frame(&mut sections.debug_frame).ok()?;
    Some(sections)
}

/// `code` is what the range starts with, if that is known.
pub(super) fn build(range: Range<usize>, code: &[u8], description: &Description) -> Option<Box<[u8]>> {
    let (mut contents, symbol_name) = (Vec::new(), description.name.replace('\0', "?"));
    let listed = dwarf(range.clone(), code, description)?.for_each_mut(|id, section| {
        contents.extend(Some((id.name(), section.take())).filter(|section| !section.1.is_empty()));
        Ok::<(), ()>(())
    });
    listed.ok()?;

    let mut image = Vec::new();
    let mut writer = Writer::new(object::Endianness::Little, true, &mut image);
    let (address, size) = (range.start as u64, range.len() as u64);
    let blank = SectionHeader {
        name: None,
        sh_type: elf::SHT_PROGBITS,
        sh_flags: 0,
        sh_addr: 0,
        sh_offset: 0,
        sh_size: 0,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: 1,
        sh_entsize: 0,
    };
    writer.reserve_file_header();
    let text = writer.reserve_section_index();
    let mut headers = vec![SectionHeader {
        name: Some(writer.add_section_name(b".text")),
        sh_type: elf::SHT_NOBITS,
        sh_flags: (elf::SHF_ALLOC | elf::SHF_EXECINSTR).into(),
        sh_addr: address,
        sh_size: size,
        ..blank
    }];
    for (name, bytes) in &contents {
        writer.reserve_section_index();
        let (name, offset) = (Some(writer.add_section_name(name.as_bytes())), writer.reserve(bytes.len(), 1));
        headers.push(SectionHeader { name, sh_offset: offset as u64, sh_size: bytes.len() as u64, ..blank });
    }
    let name = Some(writer.add_string(symbol_name.as_bytes()));
    writer.reserve_symbol_index(Some(text));
    writer.reserve_symtab_section_index();
    writer.reserve_strtab_section_index();
    writer.reserve_shstrtab_section_index();
    writer.reserve_symtab();
    writer.reserve_strtab();
    writer.reserve_shstrtab();
    writer.reserve_section_headers();

    let header =
        FileHeader { os_abi: 0, abi_version: 0, e_type: elf::ET_EXEC, e_machine: ELF_MACHINE, e_entry: 0, e_flags: 0 };
    writer.write_file_header(&header).ok()?;
    contents.iter().for_each(|section| writer.write(&section.1));
    writer.write_null_symbol();
    let st_info = elf::STB_GLOBAL << 4 | elf::STT_FUNC;
    writer.write_symbol(&Sym {
        name,
        section: Some(text),
        st_info,
        st_other: 0,
        st_shndx: 0,
        st_value: address,
        st_size: size,
    });
    writer.write_strtab();
    writer.write_shstrtab();
    writer.write_null_section_header();
    headers.iter().for_each(|header| writer.write_section_header(header));
    writer.write_symtab_section_header(1);
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    Some(image.into())
}
