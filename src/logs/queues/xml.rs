//! A small XML document as a tree. No entity is defined or fetched, and nothing is included.

use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_xml_entity,
    events::{BytesStart, Event},
};

use super::{Properties, no_queues};
use crate::error::{Error, quoted, require};

const DEEPEST: usize = 32;

#[derive(Default)]
pub(super) struct Element {
    pub name: String,
    /// Its attribute `name`.
    pub label: Option<String>,
    text: String,
    pub children: Vec<Element>,
}

impl Element {
    /// Of the last child of this name, as Hadoop takes it.
    pub fn text_of(&self, name: &str) -> Option<&str> {
        self.children.iter().rfind(|child| child.name == name).map(|child| child.text.trim())
    }

    fn opened(tag: &BytesStart) -> Result<Self, String> {
        let name = tag.local_name().as_ref().to_owned();
        if name == "include" {
            return Err("it includes another file, which is not followed; paste that in".into());
        }
        let label = tag.try_get_attribute("name").map_err(|error| error.to_string())?;
        let label =
            label.map(|it| it.normalized_value(XmlVersion::Implicit1_0).map(|it| it.trim().into()));
        Ok(Self {
            name,
            label: label.transpose().map_err(|error| error.to_string())?,
            ..Self::default()
        })
    }
}

pub(super) fn parse(text: &str) -> Result<Element, Error> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    tree(&mut reader).map_err(|why| {
        let read = text.bytes().take(reader.buffer_position() as usize);
        let line = read.filter(|&byte| byte == b'\n').count() + 1;
        let why: String = crate::wording::printable(&why).chars().take(200).collect();
        Error::new(format!("line {line} of the XML cannot be read: {why}"))
    })
}

fn tree(reader: &mut Reader<&[u8]>) -> Result<Element, String> {
    let mut open: Vec<Element> = Vec::new();
    loop {
        let (event, depth) = (reader.read_event().map_err(|error| error.to_string())?, open.len());
        match (event, open.last_mut()) {
            (Event::Start(_), _) if depth == DEEPEST => {
                return Err(format!("it is over {DEEPEST} elements deep"));
            }
            (Event::Start(tag), _) => open.push(Element::opened(&tag)?),
            (Event::End(_), _) => match (open.pop().unwrap_or_default(), open.last_mut()) {
                (closed, Some(parent)) => parent.children.push(closed),
                (root, None) => return Ok(root),
            },
            (Event::Text(text), Some(element)) => element.text += &text,
            (Event::CData(text), Some(element)) => element.text += &text,
            (Event::GeneralRef(name), Some(element)) => {
                match (name.resolve_char_ref(), resolve_xml_entity(&name)) {
                    (Ok(Some(letter)), _) => element.text.push(letter),
                    (_, Some(text)) => element.text += text,
                    _ => {
                        return Err(format!(
                            "the entity {} is not expanded; write it out",
                            quoted(&name)
                        ));
                    }
                }
            }
            (Event::Eof, _) => return Err("it is cut short".into()),
            _ => {}
        }
    }
}

/// Adds those of one of Hadoop's configuration files.
pub(super) fn properties(root: &Element, all: &mut Properties) -> Result<(), Error> {
    require(root.name == "configuration", "", no_queues().message())?;
    for property in root.children.iter().filter(|it| it.name == "property") {
        if let Some((name, value)) = property.text_of("name").zip(property.text_of("value"))
            && !value.is_empty()
        {
            all.insert(name.into(), value.into());
        }
    }
    Ok(())
}
