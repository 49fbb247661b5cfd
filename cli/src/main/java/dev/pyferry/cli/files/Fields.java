package dev.pyferry.cli.files;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Small operations on Arrow fields. */
public final class Fields {
    private Fields() {}

    public static List<Field> of(ArrowReader reader) throws IOException {
        return reader.getVectorSchemaRoot().getSchema().getFields();
    }

    static List<String> names(List<Field> fields) {
        return fields.stream().map(Field::getName).toList();
    }

    /** Returns the field and all the fields that are nested in it. */
    static Stream<Field> tree(Field field) {
        return Stream.concat(Stream.of(field), field.getChildren().stream().flatMap(Fields::tree));
    }

    static Field renamed(Field field, String name) {
        return new Field(name, field.getFieldType(), field.getChildren());
    }

    static Field retyped(Field field, ArrowType type, List<Field> children) {
        return new Field(field.getName(), new FieldType(field.isNullable(), type, null, field.getMetadata()), children);
    }
}
