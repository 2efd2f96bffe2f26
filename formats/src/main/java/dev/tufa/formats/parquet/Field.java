package dev.tufa.formats.parquet;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** A node of a file's schema, which the footer lists depth first. */
record Field(SchemaElement element, List<Field> children) {
  private static final int MAX_DEPTH = 64;

  static Field read(Iterator<SchemaElement> elements, int depth) {
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException("its columns nest over " + MAX_DEPTH + " deep");
    }
    SchemaElement element = elements.next();
    List<Field> children = new ArrayList<>();
    while (children.size() < element.num_children) {
      children.add(read(elements, depth + 1));
    }
    return new Field(element, children);
  }

  Stream<SchemaElement> elements() {
    return Stream.concat(Stream.of(element), children.stream().flatMap(Field::elements));
  }

  String name() {
    return element.name;
  }

  boolean isLeaf() {
    return children.isEmpty();
  }

  int leafCount() {
    return isLeaf() ? 1 : children.stream().mapToInt(Field::leafCount).sum();
  }

  boolean isRepeated() {
    return element.repetition_type == FieldRepetitionType.REPEATED;
  }

  boolean isList() {
    return (element.converted_type == ConvertedType.LIST
            || (element.isSetLogicalType() && element.logicalType.isSetLIST()))
        && children.size() == 1
        && children.get(0).isRepeated();
  }

  /** Of a list. Older writers repeat the item itself, with no group around it. */
  Field item() {
    Field repeated = children.get(0);
    return repeated.children.size() != 1
            || repeated.name().equals("array")
            || repeated.name().equals(name() + "_tuple")
        ? repeated
        : repeated.children.get(0);
  }

  /** How fields are stored, for the library that encodes them. What they mean is left out. */
  static MessageType layoutOf(List<Field> fields) {
    return new MessageType("row", fields.stream().map(Field::layout).toList());
  }

  private Type layout() {
    Type.Repetition repetition = Type.Repetition.valueOf(element.repetition_type.name());
    return isLeaf()
        ? new PrimitiveType(
            repetition,
            PrimitiveType.PrimitiveTypeName.valueOf(
                element.type.name().replaceFirst("^BYTE_ARRAY", "BINARY")),
            element.type_length,
            name())
        : new GroupType(repetition, name(), children.stream().map(Field::layout).toList());
  }
}
