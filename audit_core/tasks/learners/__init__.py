"""The models themselves: arrays in, arrays out, with no notion of people, folds or costs."""
