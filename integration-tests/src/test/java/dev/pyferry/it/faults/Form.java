package dev.pyferry.it.faults;

import dev.pyferry.Groups;
import dev.pyferry.Mode;
import dev.pyferry.Udf;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The ways in which a call travels, each with the name of its Python function. All give the column "result". */
enum Form {
    SINGLE("shout:row"),
    STREAM("shout:row"),
    TABLE("shout:table"),
    ASYNC_DEF("shout:later"),
    ITERATOR("shout_batches:iterator"),
    GROUPS("shout_batches:group");

    final String function;

    Form(String function) {
        this.function = function;
    }

    static List<Form> of(Mode mode) {
        boolean batches = mode == Mode.ARROW || mode == Mode.AUTO;
        return Stream.of(values())
                .filter(form -> batches || (form != ITERATOR && form != GROUPS))
                .toList();
    }

    ArrowReader open(Udf udf, ArrowReader input) {
        return switch (this) {
            case SINGLE -> throw new IllegalStateException("a single call has no reader");
            case STREAM, ASYNC_DEF, ITERATOR -> udf.append(input, "result", "text");
            case TABLE -> udf.flatMap(input, "text");
            case GROUPS -> udf.aggregate(input, Groups.by("text"), "text");
        };
    }
}
