//! `import` and `export` declarations, which become a [`ModuleRecord`] and cell variables rather than statements.

use std::collections::{HashMap, HashSet};

use super::declarations::Export;
use super::patterns::Binding;
use super::*;
use crate::scope::{Location, VariableKind};

#[derive(Default)]
pub(super) struct ModuleBuilder {
    pub record: ModuleRecord,
    requests: HashMap<(Name, Vec<(Name, Name)>), u32>,
    exported_names: HashSet<Name>,
    /// The exported name, the local one and its position. Resolved at the end, when all is declared.
    local_exports: Vec<(Name, Name, u32)>,
    /// The local name of each of the record's imports.
    import_names: Vec<Name>,
}

/// A name in the braces of an `import` or `export`.
#[derive(Clone, Copy)]
struct Specifier {
    name: Name,
    position: u32,
    is_string: bool,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn module_items(&mut self, statements: &mut List<Stmt<'a>>) -> Parsed<()> {
        while !self.at(Kind::End) {
            if self.at(Kind::Import) && !matches!(self.peek().kind, Kind::LeftParen | Kind::Dot) {
                self.import_declaration()?;
            } else if self.eat(Kind::Export) {
                statements.extend(self.export_declaration()?);
            } else {
                statements.push(self.statement_list_item()?);
            }
        }
        self.module.record.has_top_level_await = self.function.has_await;
        self.assign_cells()
    }

    fn assign_cells(&mut self) -> Parsed<()> {
        let scope = self.scopes.current();
        let import_names = std::mem::take(&mut self.module.import_names);
        let imports: HashMap<Name, usize> = import_names.iter().copied().zip(0..).collect();
        for (exported, local, position) in std::mem::take(&mut self.module.local_exports) {
            let Some(variable) = self.scopes.lookup_in(scope, local) else {
                return self.fail_naming(position, "Export '%' is not defined in module", local);
            };
            let name = self.text(exported);
            let record = &mut self.module.record;
            if let Some(index) = imports.get(&local) {
                record.indirect_exports.push(IndirectExport { name, import: record.imports[*index].clone() });
                continue;
            }
            let cell = match self.scopes.scopes[variable].location {
                Location::Cell { cell, .. } => cell,
                _ => record.own_cell_count,
            };
            record.own_cell_count = record.own_cell_count.max(cell + 1);
            record.local_exports.push(LocalExport { name, cell });
            self.scopes.make_cell(variable, cell);
        }
        for (name, cell) in import_names.into_iter().zip(self.module.record.own_cell_count..) {
            if let Some(variable) = self.scopes.lookup_in(scope, name) {
                self.scopes.make_cell(variable, cell);
            }
        }
        Ok(())
    }

    fn text(&self, name: Name) -> Text {
        self.lexer.names.text(name).into()
    }

    fn string(&mut self) -> Parsed<Name> {
        if !self.at(Kind::String) {
            return self.unexpected();
        }
        self.check_legacy_literal()?;
        let value = self.lexer.string_value();
        self.advance();
        Ok(value)
    }

    fn specifier(&mut self) -> Parsed<Specifier> {
        let (position, is_string) = (self.start(), self.at(Kind::String));
        let name = if is_string { self.string()? } else { self.identifier_name()? };
        if char::decode_utf16(self.lexer.names.text(name).iter().copied()).any(|character| character.is_err()) {
            return self.fail_at(position, "Invalid module export name: contains unpaired surrogate");
        }
        Ok(Specifier { name, position, is_string })
    }

    fn list_in_braces<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect(Kind::LeftBrace)?;
        let mut items = Vec::new();
        while !self.eat(Kind::RightBrace) {
            items.push(item(self)?);
            if !self.at(Kind::RightBrace) {
                self.expect(Kind::Comma)?;
            }
        }
        Ok(items)
    }

    /// Parses `{a, b as c}`.
    fn renamings(&mut self) -> Parsed<Vec<(Specifier, Specifier)>> {
        self.list_in_braces(|parser| {
            let from = parser.specifier()?;
            Ok((from, if parser.eat_word(Name::AS) { parser.specifier()? } else { from }))
        })
    }

    /// Parses a module's specifier and attributes, to the end of the declaration. Gives the request's index.
    fn request(&mut self) -> Parsed<u32> {
        let position = self.start();
        let specifier = self.string()?;
        let mut attributes = Vec::new();
        if self.eat(Kind::With) {
            attributes = self.list_in_braces(|parser| {
                let key = if parser.at(Kind::String) { parser.string()? } else { parser.identifier_name()? };
                parser.expect(Kind::Colon)?;
                Ok((key, parser.string()?))
            })?;
            attributes.sort_by_key(|(key, _)| self.lexer.names.text(*key));
            if let Some(pair) = attributes.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return self.fail_naming(position, "Import attribute has duplicated key '%'", pair[0].0);
            }
        }
        self.semicolon()?;
        let request = ModuleRequest {
            specifier: self.text(specifier),
            attributes: attributes.iter().map(|(key, value)| (self.text(*key), self.text(*value))).collect(),
            position,
        };
        let requests = &mut self.module.record.requests;
        Ok(*self.module.requests.entry((specifier, attributes)).or_insert_with(|| {
            requests.push(request);
            requests.len() as u32 - 1
        }))
    }

    fn import_declaration(&mut self) -> Parsed<()> {
        self.advance();
        if self.at(Kind::String) {
            return self.request().map(drop);
        }
        let mut bindings = Vec::new();
        if self.at(Kind::Identifier) {
            bindings.push((Some(Name::DEFAULT), self.specifier()?));
        }
        if bindings.is_empty() || self.eat(Kind::Comma) {
            if self.eat(Kind::Star) {
                self.expect_word(Name::AS)?;
                bindings.push((None, self.specifier()?));
            } else {
                bindings.extend(self.renamings()?.into_iter().map(|(imported, local)| (Some(imported.name), local)));
            }
        }
        self.expect_word(Name::FROM)?;
        let request = self.request()?;
        for (imported, local) in bindings {
            let target = self.local_reference(local)?;
            self.check_element(target, Some(Binding::of(VariableKind::Import)))?;
            let name = imported.map(|name| self.text(name));
            self.module.record.imports.push(Import { request, name, position: local.position });
            self.module.import_names.push(local.name);
        }
        Ok(())
    }

    fn local_reference(&mut self, local: Specifier) -> Parsed<Expr<'a>> {
        if local.is_string {
            return self.fail_at(local.position, "Unexpected string");
        }
        self.reference(local.name, local.position)
    }

    fn export_declaration(&mut self) -> Parsed<Option<Stmt<'a>>> {
        let position = self.start();
        if self.eat(Kind::Star) {
            let exported = self.eat_word(Name::AS).then(|| self.specifier()).transpose()?;
            self.expect_word(Name::FROM)?;
            let request = self.request()?;
            match exported {
                Some(exported) => self.export_indirect(exported, Import { request, name: None, position })?,
                None => self.module.record.star_exports.push(request),
            }
            return Ok(None);
        } else if self.at(Kind::LeftBrace) {
            return self.export_list().map(|()| None);
        }
        let export = if self.eat(Kind::Default) { Export::Default } else { Export::Named };
        let statement = if self.at(Kind::Function) || self.at_async_function() {
            self.function_declaration(export)?
        } else if self.at(Kind::Class) {
            self.class_declaration(export)?
        } else if export == Export::Default {
            let value = self.assignment()?;
            self.semicolon()?;
            self.export_declared(export, Name::DEFAULT_EXPORT, position)?;
            self.declare_with_value(Name::DEFAULT_EXPORT, position, value, position)?
        } else {
            match self.declaration_kind(false) {
                None | Some(DeclarationKind::Using | DeclarationKind::AwaitUsing) => return self.unexpected(),
                Some(kind) => self.variable_statement(kind, export)?,
            }
        };
        Ok(Some(statement))
    }

    fn export_list(&mut self) -> Parsed<()> {
        let renamings = self.renamings()?;
        let request =
            if self.eat_word(Name::FROM) { Some(self.request()?) } else { self.semicolon().map(|()| None)? };
        for (from, exported) in renamings {
            let position = from.position;
            if let Some(request) = request {
                self.export_indirect(exported, Import { request, name: Some(self.text(from.name)), position })?;
            } else {
                self.local_reference(from)?;
                self.export_local(exported.name, from.name, position)?;
            }
        }
        Ok(())
    }

    fn claim_export(&mut self, name: Name, position: u32) -> Parsed<()> {
        if self.module.exported_names.insert(name) {
            return Ok(());
        }
        self.fail_naming(position, "Duplicate export of '%'", name)
    }

    fn export_indirect(&mut self, exported: Specifier, import: Import) -> Parsed<()> {
        self.module.record.indirect_exports.push(IndirectExport { name: self.text(exported.name), import });
        self.claim_export(exported.name, exported.position)
    }

    pub(super) fn export_local(&mut self, exported: Name, local: Name, position: u32) -> Parsed<()> {
        self.module.local_exports.push((exported, local, position));
        self.claim_export(exported, position)
    }

    pub(super) fn export_declared(&mut self, export: Export, local: Name, position: u32) -> Parsed<()> {
        match export {
            Export::No => Ok(()),
            Export::Named => self.export_local(local, local, position),
            Export::Default => self.export_local(Name::DEFAULT, local, position),
        }
    }
}
