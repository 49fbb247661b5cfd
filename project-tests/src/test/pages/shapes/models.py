class Length:
    def score(self, texts):
        return texts.str.len()


def load_model():
    return Length()
